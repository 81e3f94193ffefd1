// Detects that a run's results have stopped improving.
//
// The criteria are modelled on EqualFunValues and Stagnation in Hansen's tutorial
// (arXiv:1604.00772, Appendix B.3). They only compare outcomes, so no increasing transformation of
// the objective changes when a run stops.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/gaussian/sample.h"
#include "core/optimizer.h"
#include "core/outcome.h"
#include "core/support/archive.h"

namespace natgrad {

class StallDetector {
 public:
  explicit StallDetector(int dimension) : dimension_(dimension) {}

  // Records a ranked generation. Returns the reason if the run should end.
  std::optional<Convergence> Record(std::span<const ScoredSample> ranked);

  void Reset() { *this = StallDetector(dimension_); }

  // The best outcome recorded, or a failure.
  const Outcome& best() const { return best_; }

  int64_t generations() const { return generations_; }

  void Transfer(Archive& archive) {
    archive(best_, best_median_, generations_, last_progress_, repeats_of_best_, flat_streak_);
  }

 private:
  int dimension_;
  Outcome best_ = Outcome::Failure();
  Outcome best_median_ = Outcome::Failure();
  int64_t generations_ = 0;
  int64_t last_progress_ = 0;  // The generation that last improved either of the above.
  int repeats_of_best_ = 0;    // Generations whose best tied with best_.
  int flat_streak_ = 0;        // Consecutive generations in which all outcomes tied.
};

}  // namespace natgrad
