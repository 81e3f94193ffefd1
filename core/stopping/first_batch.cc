#include "core/stopping/first_batch.h"

#include <algorithm>
#include <vector>

#include "core/support/statistics.h"

namespace natgrad::stopping {
namespace {

// These constants are cautious heuristics, since nothing is known yet of how curves end.
constexpr size_t kLeastRivals = 7;
constexpr size_t kLeastKnots = 9;
// The rivals' order has settled if it correlates this well with their order at half of the steps.
// Seven curves of pure noise do so about once in 300 times.
constexpr double kSettledCorrelation = 0.9;
// The trial must trail the leader by this many times its gain in the second half of its steps.
constexpr double kGapOverGain = 4;
// A curve has not started until it has moved this share of the way that the leader's has.
constexpr double kLeastMoveShare = 0.1;

}  // namespace

bool TrailsRivals(const Curve& curve, std::span<const Curve* const> rivals, int stopped) {
  if (curve.knots().size() < kLeastKnots) return false;
  const auto [start, start_value] = curve.knots().front();
  // Rivals that run in step with the trial may not have reported its last step yet.
  const auto [now, value] = curve.knots().end()[-2];
  const double halfway = start + (now - start) / 2;
  std::vector<double> earlier;
  std::vector<double> values;
  const Curve* leader = &curve;
  for (const Curve* rival : rivals) {
    if (!rival->Covers(halfway) || !rival->Covers(now)) continue;
    earlier.push_back(rival->ValueAt(halfway));
    values.push_back(rival->ValueAt(now));
    if (values.back() < leader->ValueAt(now)) leader = rival;
  }
  const size_t batch = values.size() + stopped;
  if (batch < kLeastRivals) return false;
  const size_t ahead = std::ranges::count_if(values, [&](double other) { return other < value; });
  if (2 * ahead < batch) return false;

  // A slow starter has hardly moved yet, or gains as much in the second half as in the first.
  const double lead = leader->ValueAt(now);
  if (std::abs(value - start_value) < kLeastMoveShare * std::abs(lead - leader->ValueAt(start))) {
    return false;
  }
  const double first_gain = start_value - curve.ValueAt(halfway);
  const double second_gain = curve.ValueAt(halfway) - value;
  const bool levelled = second_gain < first_gain / 3 && value - lead > kGapOverGain * second_gain;
  // A rising curve may yet win if the leader's rises faster, as sums over the steps can.
  const bool spent = second_gain < 0 ? second_gain < leader->ValueAt(halfway) - lead : levelled;
  return spent && RankCorrelation(earlier, values) >= kSettledCorrelation;
}

}  // namespace natgrad::stopping
