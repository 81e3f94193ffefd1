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

}  // namespace

bool TrailsRivals(const Curve& curve, std::span<const Curve* const> rivals, int stopped) {
  if (curve.knots().size() < kLeastKnots) return false;
  const auto [start, start_value] = curve.knots().front();
  // Rivals that run in step with the trial may not have reported its last step yet.
  const auto [now, value] = curve.knots().end()[-2];
  const double halfway = start + (now - start) / 2;
  std::vector<double> earlier;
  std::vector<double> values;
  for (const Curve* rival : rivals) {
    if (!rival->Covers(halfway) || !rival->Covers(now)) continue;
    earlier.push_back(rival->ValueAt(halfway));
    values.push_back(rival->ValueAt(now));
  }
  const size_t batch = values.size() + stopped;
  if (batch < kLeastRivals) return false;
  const size_t ahead = std::ranges::count_if(values, [&](double other) { return other < value; });
  if (2 * ahead < batch) return false;

  // A slow starter gains as much in the second half as in the first, or has not moved yet.
  const double first_gain = start_value - curve.ValueAt(halfway);
  const double second_gain = curve.ValueAt(halfway) - value;
  const bool spent = second_gain < 0 || second_gain < first_gain / 3;
  return spent && value - std::ranges::min(values) > kGapOverGain * second_gain &&
         RankCorrelation(earlier, values) >= kSettledCorrelation;
}

}  // namespace natgrad::stopping
