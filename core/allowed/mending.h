// Makes a point keep a group's rules, whatever kinds of variable they read.
#pragma once

#include "core/allowed/rule_group.h"

namespace natgrad {

// Moves the members to nearby values that keep the rules and lie on their levels and grids. Returns
// false if it finds none. The point then still lies in the space.
bool Mend(const RuleGroup& group, Point& point, Random& random);

// Draws the members' values as Space::Sample does, except that each mixture's shares are uniform
// among those that sum to 1 and keep their lower bounds. Returns false if a share had to be cut to
// its upper bound.
bool DrawMembers(const RuleGroup& group, Point& point, Random& random);

}  // namespace natgrad
