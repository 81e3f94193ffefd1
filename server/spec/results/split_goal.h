// Gives the optimizer the smooth pieces behind a derived objective or limit. `max(hot, cold) <= 3`
// has a kink that a model fits badly, but `hot <= 3` and `cold <= 3` have none.
#pragma once

#include <vector>

#include "core/formula/formula.h"
#include "core/outcome.h"
#include "core/space/space.h"
#include "natgrad/v1/trial.pb.h"
#include "server/spec/goal.h"

namespace natgrad::server {

// A goal whose derived values are split into pieces. Immutable.
class SplitGoal {
 public:
  SplitGoal(Goal goal, Space space);

  // As Goal::OutcomeOf, but with one constraint for each piece of a limit, and with the pieces of a
  // single objective. Every completed trial gets the same number of both. The outcome is feasible
  // exactly if the trial is.
  Outcome OutcomeOf(const v1::Trial& trial, const Point& point) const;

 private:
  Goal goal_;
  Space space_;
  // Each list is empty for a quantity that is not split.
  std::vector<Formula> objective_;
  // One list for each side of a declared limit, in the order of Goal::OutcomeOf.
  std::vector<std::vector<Formula>> limits_;
  bool has_pieces_ = false;
};

}  // namespace natgrad::server
