#include "core/gaussian/run/stall_detector.h"

#include <algorithm>

namespace natgrad {
namespace {

// By then the search has widened more than three-thousandfold.
constexpr int kMaxFlatStreak = 20;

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
  const int64_t horizon = 30 * dimension_ / std::ssize(ranked);
  if (flat_streak_ >= kMaxFlatStreak) return Convergence{.message = "widening found no difference"};
  if (flat_streak_ == 0 && repeats_of_best_ >= 10 + horizon) {
    return Convergence{.message = "the best result keeps repeating"};
  }
  if (generations_ - last_progress_ > std::max(120 + horizon, generations_ / 5)) {
    return Convergence{.message = "the results have stopped improving"};
  }
  return std::nullopt;
}

}  // namespace natgrad
