// Finds a first point that keeps a group's rules, or says which of them conflict.
#pragma once

#include "absl/status/status.h"
#include "core/allowed/rule_group.h"

namespace natgrad {

// Changes the members' values in `point` so that the rules hold. The result depends on no seed, and
// the work is bounded. An error names the field "rules", and a set of rules that conflict, from
// which no rule could be left out within that work.
absl::Status FindFirstPoint(const RuleGroup& group, const RoundingGrids& grids, Point& point);

}  // namespace natgrad
