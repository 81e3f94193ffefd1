#include "core/local/planning/basins.h"

#include <algorithm>
#include <cmath>

namespace natgrad {
namespace {

// planner.h says how the constants of this folder were chosen.
//
// A gain is significant if it shows in the fifth digit of the value, and closes this share of the
// gap to the best region.
constexpr double kPrecision = 3e-5;
constexpr double kCatchUpShare = 0.05;
// The typical value of the objective is the median of so many first results.
constexpr int kFirstResults = 15;

// A region has settled after this many stalls plus one for each variable, or below this radius.
constexpr int kLeastStalls = 8;
constexpr double kLeastRadius = 1e-11;

// An anchor within the first distance of a settled one is in the same basin. A result beyond the
// second distance from all better ones may be in another. Both are root mean squares over the
// coordinates, where a range is 4 long.
constexpr double kSameBasin = 0.1;
constexpr double kOtherBasin = 0.6;
// Only so many of the best results may start a region, which bounds the work.
constexpr int kMaxStartsConsidered = 300;

constexpr double kPenaltyGrowth = 1.5;
constexpr double kGreatestPenalty = 1e4;

double MedianOfFirstValues(std::span<const StepResult* const> usable) {
  std::vector<double> values;
  for (const StepResult* result : usable.first(std::min<size_t>(usable.size(), kFirstResults))) {
    values.push_back(result->outcome.value);
  }
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

void Basins::TakeNewResults(const Evidence& evidence, const Merit& merit,
                            ModelCoordinates& coordinates) {
  const std::vector<const StepResult*> usable = evidence.Usable();
  typical_value_ = MedianOfFirstValues(usable);
  // An anchor becomes unusable when a second result shows that its value is a simulator's penalty.
  if (!current_ || evidence.IsUnusable(current_->outcome())) {
    current_.emplace(settled_count_ + 1, *SortedByMerit(usable, merit).front());
    last_taken_ = evidence.result_count();
  }
  const Outcome& example = usable.back()->outcome;
  const bool guesses_are_modelled =
      example.residuals.empty() && example.pieces.empty() && example.gradient.empty();
  for (const StepResult& result : evidence.results()) {
    if (result.serial > last_taken_) Take(result, guesses_are_modelled, merit, coordinates);
  }
  last_taken_ = evidence.result_count();
}

void Basins::Take(const StepResult& result, bool guesses_are_modelled, const Merit& merit,
                  ModelCoordinates& coordinates) {
  TrustRegion& region = *current_;
  const Outcome& outcome = result.outcome;
  const auto distance = [&] {
    coordinates.SetAnchor(region.anchor());
    const Eigen::VectorXd offset = coordinates.Offset(result.point());
    return offset.lpNorm<Eigen::Infinity>();
  };
  if (!result.step.local() || result.step.region != region.number()) {
    // The late steps of an earlier region would only lead back to its basin.
    if (!outcome.failed && !result.step.local() && merit(outcome) < merit(Best(merit).outcome())) {
      region.Jump(result, distance());
    }
    return;
  }
  if (result.step.purpose == Step::Purpose::kDescent && outcome.feasible() &&
      !region.outcome().feasible() && merit(outcome) > merit(region.outcome())) {
    penalty_ = std::min(kPenaltyGrowth * penalty_, kGreatestPenalty);
  }
  // Models that have learned nothing from a step would choose it again.
  if (outcome.stopped_early && !guesses_are_modelled) region.Exclude(result.step, distance());
  region.Update(result, distance(), merit, Tolerance(merit));
  const bool behind = &Best(merit) != &region;
  if (behind && IsNearSettled(region.anchor(), coordinates))
    region.AddStalls(kLeastStalls + coordinates.dimension());
}

bool Basins::IsNearSettled(const Point& point, ModelCoordinates& coordinates) const {
  coordinates.SetAnchor(point);
  return std::ranges::any_of(settled_, [&](const TrustRegion& region) {
    return coordinates.SameLevels(point, region.anchor()) &&
           coordinates.Offset(region.anchor()).norm() <
               kSameBasin * std::sqrt(coordinates.dimension());
  });
}

const TrustRegion& Basins::Best(const Merit& merit) const {
  const TrustRegion* best = &*current_;
  for (const TrustRegion& region : settled_) {
    if (merit(region.outcome()) < merit(best->outcome())) best = &region;
  }
  return *best;
}

// The precision is relative to the value or, if that is less, to the progress from the typical
// value. So a large constant in the objective does not hide gains.
double Basins::Tolerance(const Merit& merit) const {
  const double value = current_->outcome().value;
  const double precision = kPrecision * std::min(std::abs(value), std::abs(typical_value_ - value));
  return std::max(precision, kCatchUpShare * (value - Best(merit).outcome().value));
}

bool Basins::CurrentHasSettled(int dimension) const {
  return current_->stalls() >= kLeastStalls + dimension || current_->radius() < kLeastRadius;
}

// Nearest-better clustering (Preuss, 2010): a result with no better one nearby may be in a basin of
// its own. The start is the best such result or, if there is none, the most isolated one.
void Basins::BeginNextRegion(std::span<const StepResult* const> best_first, const Merit& merit,
                             ModelCoordinates& coordinates) {
  fruitless_count_ = &Best(merit) == &*current_ ? 0 : fruitless_count_ + 1;
  settled_.push_back(*current_);
  ++settled_count_;
  penalty_ = Basins().penalty_;

  coordinates.SetAnchor(best_first.front()->point());
  const int count = std::min<int>(best_first.size(), kMaxStartsConsidered);
  Eigen::MatrixXd offsets(coordinates.dimension(), count);
  const StepResult* start = best_first.back();
  double best_isolation = -1;
  const double enough = kOtherBasin * std::sqrt(coordinates.dimension());
  for (int i = 0; i < count && best_isolation < enough; ++i) {
    const StepResult& result = *best_first[i];
    offsets.col(i) = coordinates.Offset(result.point());
    if (i == 0 || result.step.local() ||
        std::ranges::find(starts_, result.point()) != starts_.end())
      continue;
    const double isolation =
        (offsets.leftCols(i).colwise() - offsets.col(i)).colwise().norm().minCoeff();
    if (isolation > best_isolation) {
      best_isolation = isolation;
      start = &result;
    }
  }
  starts_.push_back(start->point());
  current_.emplace(settled_count_ + 1, *start);
}

void Basins::ReturnToBest(const Merit& merit) {
  const TrustRegion& best = Best(merit);
  if (&best != &*current_) std::swap(*current_, settled_[&best - settled_.data()]);
}

void Basins::Transfer(Archive& archive) {
  archive(current_, settled_, starts_, settled_count_, fruitless_count_, last_taken_,
          typical_value_, penalty_);
}

}  // namespace natgrad
