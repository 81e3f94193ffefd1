// Which parameters are active at a point, as their `when` formulas decide.
//
// A parameter is active where its condition is true. A condition that needs an inactive parameter
// is unknown, which makes its own parameter inactive too. A point is "canonical" if every inactive
// variable holds its canonical value, so that points which differ only there are one point.
#pragma once

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "core/formula/formula.h"
#include "core/space/space.h"

namespace natgrad {

// The longest chain of conditional parameters in which each one's condition reads the next.
inline constexpr int kMaxConditionDepth = 32;

// Immutable, cheap to copy, and safe for concurrent use.
class Conditions {
 public:
  // Errors name fields such as "parameters[2].when".
  static absl::StatusOr<Conditions> Create(const Space& box, const NameLookup& lookup);

  // The conditions of a space without parameters.
  Conditions();

  // Whether no parameter has a condition.
  bool empty() const;

  bool IsConditional(int parameter) const;

  // In their order of dependence: each comes after the parameters that its condition reads.
  const std::vector<int>& conditional_parameters() const;

  // Returns a flag for each variable. The values of inactive variables have no effect on it.
  std::vector<bool> InactiveVariables(const Point& point) const;

  // Sets the flags of the inactive variables, at a point whose flagged variables are not known.
  void FlagInactive(const Point& point, std::vector<bool>& absent) const;

  // Gives each inactive variable its canonical value.
  void Canonicalize(Point& point) const;

  // Each variable's canonical value: its first guess, or else the middle of its range. A mixture's
  // canonical shares sum to 1, and a manifold's values lie on it. Empty if empty().
  const Point& canonical_values() const;

  // The variables that some condition reads, in rising order.
  const std::vector<int>& deciding_variables() const;

 private:
  struct Table;

  std::shared_ptr<const Table> table_;
};

}  // namespace natgrad
