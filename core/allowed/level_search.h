// Mends broken rules by changing one variable at a time, to a level or to a value of its grid.
//
// It is a local search with weights on the rules, as solvers for satisfiability use: it takes the
// change that most lowers the weighted violation. Where none does, a broken rule gains weight and a
// random change is made.
#pragma once

#include "core/allowed/allowed_points.h"
#include "core/allowed/rule_group.h"

namespace natgrad {

struct LevelSearchOptions {
  // Whether to ignore the parts that read a continuous variable.
  bool discrete_parts_only = false;
  // The position of a variable that must keep its value, or -1.
  int held = -1;
  // If set, the search takes the change with the least cost for each unit of violation mended.
  ChangeCost cost = {};
};

// Returns whether the rules now seem to hold (rule_tracker.h). Its work is bounded.
bool SearchLevels(const RuleGroup& group, const LevelSearchOptions& options, Point& point,
                  Random& random);

}  // namespace natgrad
