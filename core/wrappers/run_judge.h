// Tells from a run's values that it is not worth going on, well before its distribution would say
// so. Unlike a run's own criteria, it is not invariant under monotone changes of the objective.
#pragma once

#include <optional>
#include <vector>

#include "core/optimizer.h"
#include "core/support/archive.h"

namespace natgrad {

class RunJudge {
 public:
  // One of the run's results. `record` is the best of earlier runs.
  void Observe(const Outcome& outcome, int generation_size, const Outcome& record);

  std::optional<Convergence> Verdict() const;

  void Transfer(Archive& archive) { archive(block_, first_median_, bests_, settled_, hopeless_); }

 private:
  // Feasible values are judged in blocks of a few generations. All are halved, against overflow.
  std::vector<double> block_;
  double first_median_ = 0;
  std::vector<double> bests_;  // After each block.
  bool settled_ = false;
  bool hopeless_ = false;
};

}  // namespace natgrad
