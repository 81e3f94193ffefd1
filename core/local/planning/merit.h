// The merit function, by which results with constraints are compared: the value plus a penalty for
// the violations. Each output is divided by its spread among all results, so units do not matter. A
// result that violates a constraint a little may beat a feasible one, so a search can approach a
// boundary from outside.
#pragma once

#include <span>
#include <vector>

#include "core/local/planning/evidence.h"
#include "core/model/output_warp.h"

namespace natgrad {

class Merit {
 public:
  // `usable` is not empty. `penalty` weighs the violation against the value.
  Merit(std::span<const StepResult* const> usable, double penalty);

  // The merit of an outcome that has not failed. Lower is better.
  double operator()(const Outcome& outcome) const;

  // The Euclidean norm of the violated constraints, each taken as asinh(constraint / its spread).
  double Violation(const Outcome& outcome) const;

  double constraint_spread(int index) const { return constraint_spreads_[index]; }

  bool any_feasible() const { return any_feasible_; }

 private:
  OutputUnits value_units_;
  std::vector<double> constraint_spreads_;
  bool any_feasible_;
  double penalty_;
};

// Returns the results in the order of their merit, the best first.
std::vector<const StepResult*> SortedByMerit(std::span<const StepResult* const> results,
                                             const Merit& merit);

}  // namespace natgrad
