#include "core/stopping/finished_runs.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <utility>

#include "core/support/statistics.h"

namespace natgrad::stopping {
namespace {

// These counts bound the time of a forecast, which looks at every remembered run.
constexpr size_t kRememberedRuns = 64;
constexpr size_t kKeptFirstRuns = 12;
constexpr int kKeptBestRuns = 8;
static_assert(kRememberedRuns <= kMostRememberedCurves);

// The other constants of this file are cautious heuristics, and are not tuned.
//
// Under noise the bar moves down one place for every so many feasible values, as far as this place.
constexpr int64_t kValuesPerPlace = 5;
constexpr size_t kLowestPlace = 4;

// A curve ends at its value if it misses by at most this share of the values' typical distance from
// their median, or only in the fifth digit.
constexpr double kMissShare = 0.5;
constexpr double kFifthDigit = 1e-4;

// Curves predict if their rank correlation with the final values, averaged over these shares of
// their knots, is this high. It must also be so many standard deviations of one correlation of
// unrelated numbers. Curves that end at their values need fewer, which three runs can reach.
constexpr std::array kCheckedShares = {0.55, 0.65, 0.75, 0.85};
constexpr double kLeastCorrelation = 0.4;
constexpr double kLeastDeviations = 1.4;
constexpr double kLeastDeviationsOfProxy = 2.8;

// A run is near its end beyond this share of its steps. A trial may be so if more than the second
// share of the runs that came as far were.
constexpr double kNearEnd = 0.85;
constexpr double kEndingShare = 0.2;

// A divergence lasts this many measurements beyond twice the longest lapse of a finished run.
constexpr int64_t kLeastDivergence = 3;

double MedianOf(std::vector<double> numbers) {
  const auto middle = numbers.begin() + std::ssize(numbers) / 2;
  std::ranges::nth_element(numbers, middle);
  return *middle;
}

}  // namespace

void FinishedRuns::Add(Curve curve, double value, bool feasible) {
  if (feasible) {
    ++feasible_count_;
    leading_values_.insert(std::ranges::upper_bound(leading_values_, value), value);
    if (leading_values_.size() > kLowestPlace) leading_values_.pop_back();
  }
  longest_warm_up_ = std::max(longest_warm_up_, curve.warm_up());
  longest_gap_ = std::max({longest_gap_, curve.longest_gap(), curve.open_gap()});
  if (curve.knots().empty()) return;
  runs_.push_back({std::move(curve), value, feasible});
  if (runs_.size() > kRememberedRuns) ForgetOne();
  curves_show_objective_ = CurvesEndAtValues();
  curves_predict_ = CurvesCorrelateWithValues();
}

void FinishedRuns::ForgetOne() {
  const auto is_among_best = [&](const FinishedRun& run) {
    // Of equal runs the older counts as better, so only kKeptBestRuns are among the best.
    const auto is_better = [&](const FinishedRun& other) {
      return other.feasible && std::tuple(other.value, &other) < std::tuple(run.value, &run);
    };
    return run.feasible && std::ranges::count_if(runs_, is_better) < kKeptBestRuns;
  };
  runs_.erase(std::find_if_not(runs_.begin() + kKeptFirstRuns, runs_.end(), is_among_best));
}

bool FinishedRuns::CurvesEndAtValues() const {
  std::vector<double> values;
  values.reserve(runs_.size());
  for (const FinishedRun& run : runs_) values.push_back(run.value);
  const double median = MedianOf(values);
  for (double& value : values) value = std::abs(value - median);
  const double tolerance = kMissShare * MedianOf(std::move(values));
  const size_t hits = std::ranges::count_if(runs_, [&](const FinishedRun& run) {
    return std::abs(run.curve.knots().back().value - run.value) <=
           tolerance + kFifthDigit * std::abs(run.value);
  });
  return 4 * hits >= 3 * runs_.size();
}

bool FinishedRuns::CurvesCorrelateWithValues() const {
  std::vector<double> values(runs_.size());
  std::ranges::transform(runs_, values.begin(), &FinishedRun::value);
  double correlation = 0;
  for (const double share : kCheckedShares) {
    std::vector<double> earlier;
    for (const FinishedRun& run : runs_) {
      const std::span<const Measurement> knots = run.curve.knots();
      earlier.push_back(knots[static_cast<size_t>(share * (knots.size() - 1))].value);
    }
    correlation += RankCorrelation(earlier, values).value_or(0) / kCheckedShares.size();
  }
  const double deviations = std::abs(correlation) * std::sqrt(runs_.size() - 1);
  return std::abs(correlation) >= kLeastCorrelation &&
         deviations >= (curves_show_objective_ ? kLeastDeviations : kLeastDeviationsOfProxy);
}

std::optional<double> FinishedRuns::best() const {
  return leading_values_.empty() ? std::nullopt : std::optional(leading_values_.front());
}

std::optional<double> FinishedRuns::Bar() const {
  if (!noisy_ || leading_values_.empty()) return best();
  return leading_values_[std::min<size_t>(feasible_count_ / kValuesPerPlace, kLowestPlace - 1)];
}

double FinishedRuns::ShareDone(double step) const {
  std::vector<double> shares;
  for (const FinishedRun& run : runs_) {
    if (run.curve.last().step >= step) shares.push_back(run.curve.ShareBefore(step));
  }
  const auto ending = std::ranges::count_if(shares, [](double share) { return share >= kNearEnd; });
  return shares.empty() || ending > kEndingShare * shares.size() ? 1 : MedianOf(std::move(shares));
}

bool FinishedRuns::HasDiverged(const Curve& curve) const {
  // Minus infinity, such as the logarithm of an exact zero, is as good as a value can be.
  if (curve.last().value < 0) return false;
  if (curve.knots().empty()) return curve.warm_up() >= kLeastDivergence + 2 * longest_warm_up_;
  return curve.open_gap() >= kLeastDivergence + 2 * longest_gap_;
}

}  // namespace natgrad::stopping
