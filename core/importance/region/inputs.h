// Divides a space's free variables into "inputs", each of which has one effect.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/space/space.h"

namespace natgrad::importance {

// One variable, or several that cannot move on their own: those of a manifold, of a mixture, or of
// an equality among the rules.
struct Input {
  std::string name;
  std::vector<int> positions;  // In a point.
  bool is_group = false;
  // The indices of those of Rules::parts() that a change of the input can break. A group changes
  // only to values that keep its own equalities.
  std::vector<int> rule_parts = {};
};

std::vector<Input> InputsOf(const Space& space);

// Returns the first of `rule_parts` that the point breaks. The point need not be canonical.
std::optional<int> FirstBrokenPart(const Space& space, std::span<const int> rule_parts,
                                   const Point& point);

// A variable's own scale is that of its values, or of their logarithms.
double ToOwnScale(const Variable& variable, double value);

// The value nearest to `place` on the variable's own scale that the variable can take.
double FromOwnScale(const Variable& variable, double place);

// Returns `from`, `to`, and values at even steps between them on the variable's own scale. They are
// `count` in all, less the repeats that a discrete variable would have.
std::vector<double> EvenValues(const Variable& variable, double from, double to, int count);

}  // namespace natgrad::importance
