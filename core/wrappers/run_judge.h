// Stopping criteria that end a run early, by its values, so that a restart can use the evaluations.
// Unlike an evolution strategy's own criteria, they are not invariant under increasing
// transformations of the objective.
#pragma once

#include <optional>
#include <vector>

#include "core/optimizer.h"
#include "core/support/archive.h"

namespace natgrad {

// Judges one run's feasible values in blocks of a few generations. A run is "settled" when its
// values agree to nearly all digits, and "hopeless" when it improves too slowly to catch up with an
// earlier run.
class RunJudge {
 public:
  // Records one of the run's results. `record` is the best outcome of the earlier runs.
  void Observe(const Outcome& outcome, int generation_size, const Outcome& record);

  // The reason to end the run, if there is one.
  std::optional<Convergence> Verdict() const;

  void Transfer(Archive& archive) { archive(block_, first_median_, bests_, settled_, hopeless_); }

 private:
  // The values of the current block. All values here are halved, so that differences cannot
  // overflow.
  std::vector<double> block_;
  double first_median_ = 0;    // The median of the first block.
  std::vector<double> bests_;  // The run's best value after each block.
  bool settled_ = false;
  bool hopeless_ = false;
};

}  // namespace natgrad
