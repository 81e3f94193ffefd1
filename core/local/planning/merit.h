// One number by which results compare, though their outputs have different units: the value plus a
// penalty for the violations, each over its spread among all results. So a result that breaks a
// limit a little may beat a feasible one, and a search can approach a boundary from outside.
#pragma once

#include <span>
#include <vector>

#include "core/local/planning/evidence.h"
#include "core/model/output_warp.h"

namespace natgrad {

class Merit {
 public:
  // `usable` is not empty. `penalty` weighs the violation against the value.
  Merit(std::span<const Finding* const> usable, double penalty);

  // Lower is better. The outcome has not failed.
  double operator()(const Outcome& outcome) const;

  // The length of the vector of the broken constraints, each as asinh(constraint / its spread).
  double Violation(const Outcome& outcome) const;

  double constraint_spread(int index) const { return constraint_spreads_[index]; }

  bool any_feasible() const { return any_feasible_; }

 private:
  OutputUnits value_units_;
  std::vector<double> constraint_spreads_;
  bool any_feasible_;
  double penalty_;
};

// The findings in the order of their merit, the best first.
std::vector<const Finding*> SortedByMerit(std::span<const Finding* const> findings,
                                          const Merit& merit);

}  // namespace natgrad
