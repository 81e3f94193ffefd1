// Counts a run's points in flight (proposed, and still without a result), and derives from their
// number how many results an update should take.
//
// When each worker asks as soon as it is free, most results arrive after the distribution has moved
// on. Updates with far fewer results than there are workers would then act on stale samples and
// diverge, while updates with as many would come too seldom. A caller that asks for a batch and
// tells all of it has no late results, so there an update takes the whole batch.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "core/support/archive.h"

namespace natgrad {

// A result that arrives more than this many updates after its proposal is ignored, and its point no
// longer counts as in flight. The value is a heuristic: a greater one uses more results of very
// slow evaluations, which say less about the current distribution.
inline constexpr int kMaxStaleness = 20;

// The "age" of a point is the number of updates since it was proposed, at most kMaxStaleness. The
// greatest recent number of points in flight serves as the estimate of the number of workers.
class InFlightCounter {
 public:
  // These three record that a point was proposed, got its result, or was withdrawn.
  void NoteProposal() {
    ++by_age_[0];
    workers_ = std::max(workers_, ++in_flight_);
  }

  void NoteResult(int64_t age) {
    --by_age_[age];
    --in_flight_;
  }

  void Withdraw(int64_t age) {
    NoteResult(age);
    --workers_;
  }

  // Call this after each update. It makes every point one update older.
  void NoteUpdate() {
    in_flight_ -= by_age_.back();
    std::shift_right(by_age_.begin(), by_age_.end(), 1);
    by_age_[0] = 0;
    workers_ = in_flight_;
  }

  // The number of results that triggers an update when a new point is asked for. With W workers and
  // the population P = `least`, it is P while W <= P. Beyond that it is a multiple of sqrt(P W),
  // kept between W / 2 and W. The rule is a heuristic, which bench/fleet.py measures.
  int Population(int least) const {
    constexpr double kGeometricMeanFactor = 1.5;
    if (workers_ <= least) return least;
    return std::clamp(static_cast<int>(kGeometricMeanFactor * std::sqrt(1.0 * least * workers_)),
                      workers_ / 2, workers_);
  }

  // The number of results that triggers an update when a result arrives. It is high enough that a
  // batch which is still being told is not split.
  int ResultsToAwait(int least) const {
    return in_flight_ == 0 ? least : std::max(least, workers_);
  }

  void Transfer(Archive& archive) { archive(by_age_, in_flight_, workers_); }

 private:
  std::array<int, kMaxStaleness + 1> by_age_ = {};
  int in_flight_ = 0;
  // W: the most points in flight since the last update, less those that were withdrawn.
  int workers_ = 0;
};

}  // namespace natgrad
