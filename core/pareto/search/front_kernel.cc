#include "core/pareto/search/front_kernel.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace natgrad::como {
namespace {

// A kernel starts from so many results for each number of a point. The best fifth of them is then
// enough for correlations (gaussian/encoding/shape_estimate.h). The upper limit bounds the time.
constexpr int kStartResultsPerNumber = 20;
constexpr int kLeastStartResults = 80;
constexpr int kMaxStartResults = 500;

// These are heuristics, most of which were tuned on instance 1 of bbob-biobj at d = 5.
//
// The populations of feasible results between two reviews.
constexpr int kReviewPopulations = 2;
// A kernel is hopeless if it lags behind the front by this many spreads of its values.
constexpr double kHopelessLag = 15;
// A kernel starts from results that differ by at least this in a scaled objective. The tight
// cluster that an earlier kernel has left would give it a tiny step size.
constexpr double kLeastStartDistance = 0.005;

// A kernel only polishes if so many of its values differ from its best one by less than this share
// of the front's extent. Neither number is tuned.
constexpr int kPolishingResults = 2;
constexpr double kNegligibleLength = 1e-9;

bool AreClose(const Outcome& left, const Outcome& right, const ObjectiveScale& scale) {
  for (int k = 0; k < scale.size(); ++k) {
    if (std::abs(scale.Scaled(k, left) - scale.Scaled(k, right)) >= kLeastStartDistance) {
      return false;
    }
  }
  return true;
}

}  // namespace

FrontKernel::FrontKernel(const KernelFactory& make_run, KernelStart start, Aim aim,
                         const FrontArchive& archive)
    : start_(std::move(start)),
      aim_(std::move(aim)),
      niche_(aim_, archive),
      run_(make_run(start_)),
      old_front_value_(FrontValue(archive)) {}

void FrontKernel::StartFrom(const FrontArchive& archive) {
  if (archive.recent().empty()) return;
  const int count = std::clamp<int>(kStartResultsPerNumber * archive.recent().front().point.size(),
                                    kLeastStartResults, kMaxStartResults);
  struct Candidate {
    std::pair<double, double> rank;  // The violation and the value.
    const Point* point;
    const Outcome* outcome;
  };
  std::vector<Candidate> candidates;
  const auto consider = [&](const Point& point, const Outcome& outcome) {
    candidates.push_back({{outcome.Violation(), niche_.Value(outcome)}, &point, &outcome});
  };
  for (int i = 0; i < archive.size(); ++i) consider(archive.point(i), archive.outcome(i));
  for (const auto& [point, outcome] : archive.recent()) consider(point, outcome);
  std::ranges::stable_sort(candidates, {}, &Candidate::rank);

  std::vector<const Outcome*> taken;
  for (const auto& [rank, point, outcome] : candidates) {
    const auto is_close = [&, candidate = outcome](const Outcome* other) {
      return AreClose(*candidate, *other, archive.scale());
    };
    if (std::any_of(taken.rbegin(), taken.rend(), is_close)) continue;
    if (rank.first == 0) best_value_ = std::min(best_value_, rank.second);
    run_->Import(*point, ForRun(*outcome));
    taken.push_back(outcome);
    if (std::ssize(taken) == count) return;
  }
}

void FrontKernel::Observe(Ticket ticket, const Point& point, const Outcome& outcome) {
  const Outcome single = ForRun(outcome);
  run_->Observe(ticket, point, single);
  ++results_;
  if (!single.feasible()) return;
  values_.push_back(single.value);
  best_value_ = std::min(best_value_, single.value);
}

void FrontKernel::Offer(const Point& point, const Outcome& outcome) {
  if (!outcome.feasible() || niche_.Value(outcome) >= best_value_) return;
  best_value_ = niche_.Value(outcome);
  run_->Import(point, ForRun(outcome));
}

bool FrontKernel::Review(const FrontArchive& archive, double tolerance, double trailing_tolerance) {
  if (OnlyPolishes(archive)) return true;
  if (values_.size() < kReviewPopulations * start_.population) return false;
  std::vector<double> values = std::exchange(values_, {});
  if (Niche newer(aim_, archive); niche_.IsOutdatedBy(newer)) {
    niche_ = std::move(newer);
    best_value_ = kInfinity;
    old_front_value_ = FrontValue(archive);
    return false;
  }
  // The worst third may lie up a steep wall, or have changed a discrete variable.
  std::ranges::sort(values);
  const double spread = values[values.size() * 2 / 3] - values.front();
  const double lag = values.front() - FrontValue(archive);
  if (best_value_ >= old_front_value_) tolerance = std::max(tolerance, trailing_tolerance);
  return niche_.Length(spread, archive.scale()) < tolerance || kHopelessLag * spread < lag;
}

double FrontKernel::DistanceFromOldFront(const FrontArchive& archive) const {
  if (best_value_ == kInfinity) return kInfinity;
  return niche_.Length(std::abs(best_value_ - old_front_value_), archive.scale());
}

void FrontKernel::Transfer(Archive& archive, const KernelFactory& make_run) {
  archive(start_, aim_, niche_, results_, values_, best_value_, old_front_value_);
  // The population is still zero if the bytes have run out.
  if (start_.population < 2 || !(start_.step_size > 0)) return archive.Reject();
  if (archive.restoring()) run_ = make_run(start_);
  archive(*run_);
}

// With a surrogate, a run can converge long before its next review. Equal values do not count,
// since a run may still leave a plateau.
bool FrontKernel::OnlyPolishes(const FrontArchive& archive) const {
  const auto is_negligible = [&](double value) {
    return value > best_value_ &&
           niche_.Length(value - best_value_, archive.scale()) < kNegligibleLength;
  };
  return archive.size() > 1 && std::ranges::count_if(values_, is_negligible) >= kPolishingResults;
}

double FrontKernel::FrontValue(const FrontArchive& archive) const {
  if (archive.size() == 0) return kInfinity;
  return niche_.Value(archive.outcome(niche_.BestMember(archive)));
}

Outcome FrontKernel::ForRun(const Outcome& outcome) const {
  return outcome.failed ? Outcome::Failure() : Outcome{niche_.Value(outcome), outcome.constraints};
}

}  // namespace natgrad::como
