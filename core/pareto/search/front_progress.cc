#include "core/pareto/search/front_progress.h"

#include <algorithm>

namespace natgrad::como {
namespace {

// These are heuristics, which trade the last digits of the front against evaluations.
//
// A period is this long, and at least a quarter of all results.
constexpr int kBasePeriod = 300;
constexpr int kPeriodPerDimension = 100;
constexpr int kPeriodDivisor = 4;
// The least mean advance of the front in a period, as a share of its extent. Under noise, ever
// luckier draws keep it advancing a little.
constexpr double kLeastAdvance = 1e-3;
constexpr double kLeastNoisyAdvance = 1e-2;
// While no result is feasible, the least share by which the violation must fall.
constexpr double kLeastViolationFall = 0.01;
// The advance is measured at so many places.
constexpr int kAdvancePlaces = 100;

}  // namespace

FrontProgress::FrontProgress(int dimension, bool noisy)
    : least_period_(kBasePeriod + int64_t{kPeriodPerDimension} * dimension),
      least_advance_(noisy ? kLeastNoisyAdvance : kLeastAdvance),
      period_end_(least_period_) {}

void FrontProgress::Observe(const Outcome& outcome, const FrontArchive& archive) {
  if (!outcome.failed) violation_ = std::min(violation_, outcome.Violation());
  if (++results_ < period_end_) return;
  period_end_ += std::max(least_period_, results_ / kPeriodDivisor);
  if (archive.size() > 0) {
    stalled_ = !earlier_front_.empty() && Advance(archive) < least_advance_;
  } else {
    // If all have failed, it is for WithPatience to end the search.
    stalled_ =
        violation_ < kInfinity && violation_ > (1 - kLeastViolationFall) * earlier_violation_;
  }
  earlier_violation_ = violation_;
  earlier_front_.resize(archive.size());
  for (int i = 0; i < archive.size(); ++i) earlier_front_[i] = archive.outcome(i).Values();
}

// The mean distance from the earlier front to the present one, along diagonal lines. It is signed,
// so members that merely take each other's place in a full archive count for nothing.
double FrontProgress::Advance(const FrontArchive& archive) const {
  std::vector<Values> earlier = earlier_front_;
  for (Values& values : earlier) {
    for (int k = 0; k < archive.objectives(); ++k) values[k] = archive.scale().Scaled(k, values[k]);
  }
  Random random(results_);
  double sum = 0;
  for (int i = 0; i < kAdvancePlaces; ++i) {
    const Values place = archive.RandomPlace(random);
    double earlier_lead = kInfinity;
    for (const Values& values : earlier) {
      double worse = -kInfinity;
      for (int k = 0; k < archive.objectives(); ++k) worse = std::max(worse, values[k] - place[k]);
      earlier_lead = std::min(earlier_lead, worse);
    }
    sum += earlier_lead - archive.Lead(place);
  }
  return sum / kAdvancePlaces;
}

}  // namespace natgrad::como
