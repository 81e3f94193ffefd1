// A random walk among the points that keep a group's rules. In the long run it visits them about
// uniformly. It ignores the rounding grids.
//
// Continuous variables move by hit-and-run, with the shrinking interval of Neal's slice sampling. A
// line runs along one variable, with others that keep the equalities, or parallel to the line
// through two known points, which finds the long directions of a thin region. A discrete variable
// takes another level, and a second variable makes up for it if that breaks a linear rule.
#pragma once

#include <span>
#include <vector>

#include "core/allowed/rule_group.h"

namespace natgrad {

class Random;

// `point` keeps the rules, and afterwards does so up to floating-point error. `known` holds the
// members' values at other such points.
void Walk(const RuleGroup& group, std::span<const std::vector<double>> known, Point& point,
          Random& random);

}  // namespace natgrad
