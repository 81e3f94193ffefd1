#include "core/local/planning/basins.h"

#include <algorithm>
#include <cmath>

namespace natgrad {
namespace {

// A gain matters if it shows in the fifth digit of the value, or closes this share of the gap to
// the best region.
constexpr double kPrecision = 3e-5;
constexpr double kCatchUpShare = 0.05;
constexpr int kFirstResults = 15;

// A region has settled after this many stalls, and one more for each variable.
constexpr int kLeastStalls = 8;
constexpr double kLeastRadius = 1e-11;

// Root mean square distances in each coordinate, where a range is 4 long.
constexpr double kSameBasin = 0.1;
constexpr double kOtherBasin = 0.6;
constexpr int kMaxStartsConsidered = 300;

constexpr double kPenaltyGrowth = 1.5;
constexpr double kGreatestPenalty = 1e4;

double MedianOfFirstValues(std::span<const Finding* const> usable) {
  std::vector<double> values;
  for (const Finding* finding : usable.first(std::min<size_t>(usable.size(), kFirstResults))) {
    values.push_back(finding->outcome.value);
  }
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

void Basins::Absorb(const Evidence& evidence, const Merit& merit, ModelCoordinates& coordinates) {
  const std::vector<const Finding*> usable = evidence.Usable();
  typical_value_ = MedianOfFirstValues(usable);
  // An anchor turns void when a second result shows its value to be a penalty.
  if (!current_ || evidence.IsVoid(current_->outcome())) {
    current_.emplace(settled_count_ + 1, *SortedByMerit(usable, merit).front());
    absorbed_ = evidence.result_count();
  }
  for (const Finding& finding : evidence.findings()) {
    if (finding.serial > absorbed_) Take(finding, merit, coordinates);
  }
  absorbed_ = evidence.result_count();
}

void Basins::Take(const Finding& finding, const Merit& merit, ModelCoordinates& coordinates) {
  TrustRegion& region = *current_;
  const Outcome& outcome = finding.outcome;
  const auto distance = [&] {
    coordinates.SetAnchor(region.anchor());
    const Eigen::VectorXd offset = coordinates.Offset(finding.point());
    return offset.lpNorm<Eigen::Infinity>();
  };
  if (!finding.step.local() || finding.step.region != region.number()) {
    // The late steps of an earlier region would only lead back to its basin.
    if (!outcome.failed && !finding.step.local() && merit(outcome) < merit(Best(merit).outcome())) {
      region.Jump(finding, distance());
    }
    return;
  }
  if (finding.step.purpose == Step::Purpose::kDescent && outcome.feasible() &&
      !region.outcome().feasible() && merit(outcome) > merit(region.outcome())) {
    penalty_ = std::min(kPenaltyGrowth * penalty_, kGreatestPenalty);
  }
  region.Update(finding, distance(), merit, Tolerance(merit));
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

// A value with a large constant in it is measured by how far it has come instead.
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
void Basins::MoveOn(std::span<const Finding* const> best_first, const Merit& merit,
                    ModelCoordinates& coordinates) {
  fruitless_count_ = &Best(merit) == &*current_ ? 0 : fruitless_count_ + 1;
  settled_.push_back(*current_);
  ++settled_count_;
  penalty_ = Basins().penalty_;

  coordinates.SetAnchor(best_first.front()->point());
  const int count = std::min<int>(best_first.size(), kMaxStartsConsidered);
  Eigen::MatrixXd offsets(coordinates.dimension(), count);
  const Finding* start = best_first.back();
  double best_isolation = -1;
  const double enough = kOtherBasin * std::sqrt(coordinates.dimension());
  for (int i = 0; i < count && best_isolation < enough; ++i) {
    const Finding& finding = *best_first[i];
    offsets.col(i) = coordinates.Offset(finding.point());
    if (i == 0 || finding.step.local() ||
        std::ranges::find(starts_, finding.point()) != starts_.end())
      continue;
    const double isolation =
        (offsets.leftCols(i).colwise() - offsets.col(i)).colwise().norm().minCoeff();
    if (isolation > best_isolation) {
      best_isolation = isolation;
      start = &finding;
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
  archive(current_, settled_, starts_, settled_count_, fruitless_count_, absorbed_, typical_value_,
          penalty_);
}

}  // namespace natgrad
