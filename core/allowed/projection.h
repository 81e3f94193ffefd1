// Moves the continuous variables of a point onto a group's rules. It ignores the rounding grids.
#pragma once

#include <cstdint>

#include "core/allowed/rule_group.h"

namespace natgrad {

enum class Movable : uint8_t {
  kContinuous,
  kUnrounded,  // Continuous variables without a grid.
  kNumeric,    // Also integers and reals with more than two levels, which then leave their levels.
};

// Whether Movable::kNumeric moves more than Movable::kContinuous does.
bool HasNumericLevels(const RuleGroup& group);

// Newton's method: each step is the shortest one that meets the linearized rules, so that linear
// rules on linear scales give the nearest point. Variables that reach a bound are exactly there.
// Returns whether the parts that read a movable variable hold. The point stays within the bounds.
bool Project(const RuleGroup& group, Movable movable, Point& point);

// As Project with Movable::kContinuous. In a small group with curved rules it then slides along
// them, by SLSQP, to where they are nearest to the given point.
bool ProjectToNearest(const RuleGroup& group, Point& point);

}  // namespace natgrad
