// Finds the rules on whose boundary a point lies.
#pragma once

#include <vector>

#include "core/space/formulas/rules.h"
#include "core/space/space.h"

namespace natgrad::server {

// A limit, rule or bound counts as binding when the trial is within this share of its scale. The
// share is a judgement and was not tuned: a search of a few hundred evaluations should land that
// close, and five printed digits resolve it a hundred times over.
inline constexpr double kBindingShare = 0.01;

struct BindingRule {
  const RulePart* part = nullptr;  // Points into the space.
  // Whether the rule holds back a continuous variable at this point.
  bool holds_continuous = false;
};

// Returns the parts of the rules that bind, in their order. An equality binds wherever it applies,
// and so does the sum of an active mixture.
std::vector<BindingRule> FindBindingRules(const Space& space, const Point& point);

}  // namespace natgrad::server
