#include "core/gaussian/run/stall_detector.h"

#include <algorithm>

namespace natgrad {
namespace {

// The run ends after this many generations in a row in which all outcomes tie. Each widens the
// search by a factor of 1.5, so together they widen it more than 3,000 times.
constexpr int kMaxFlatStreak = 20;

// The tutorial's windows, in generations: 10 + 30 n / lambda for EqualFunValues, and for Stagnation
// 120 + 30 n / lambda or a fifth of the run, whichever is longer.
constexpr int kHorizonPerDimension = 30;
constexpr int kBaseRepeatWindow = 10;
constexpr int kBaseStagnationWindow = 120;
constexpr int kStagnationRunDivisor = 5;

}  // namespace

std::optional<Convergence> StallDetector::Record(std::span<const ScoredSample> ranked) {
  ++generations_;
  const Outcome& best = ranked.front().outcome;
  const Outcome& median = ranked[ranked.size() / 2].outcome;
  if (RanksBefore(best, best_)) {
    best_ = best;
    last_progress_ = generations_;
    repeats_of_best_ = 0;
  } else if (!RanksBefore(best_, best)) {
    ++repeats_of_best_;
  }
  if (RanksBefore(median, best_median_)) {
    best_median_ = median;
    last_progress_ = generations_;
  }
  flat_streak_ = IsFlat(ranked) ? flat_streak_ + 1 : 0;

  // About the number of generations in which the distribution can change appreciably.
  const int64_t horizon = kHorizonPerDimension * dimension_ / std::ssize(ranked);
  if (flat_streak_ >= kMaxFlatStreak) return Convergence{.message = "widening found no difference"};
  if (flat_streak_ == 0 && repeats_of_best_ >= kBaseRepeatWindow + horizon) {
    return Convergence{.message = "the best result keeps repeating"};
  }
  if (generations_ - last_progress_ >
      std::max(kBaseStagnationWindow + horizon, generations_ / kStagnationRunDivisor)) {
    return Convergence{.message = "the results have stopped improving"};
  }
  return std::nullopt;
}

}  // namespace natgrad
