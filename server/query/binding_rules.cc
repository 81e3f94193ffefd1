#include "server/query/binding_rules.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace natgrad::server {
namespace {

// A rule on discrete variables binds only if its sides are equal, up to this share of their size.
// It covers the floating-point error of decimal grids.
constexpr double kDiscreteBindingShare = 1e-12;

// How far a variable can move, in its own units near `value`.
double ReachOf(const Variable& variable, double value) {
  const double range = variable.log() ? value * std::log(variable.upper() / variable.lower())
                                      : variable.upper() - variable.lower();
  return std::isfinite(range) ? range : variable.scale();
}

}  // namespace

// A rule's scale is the size of its terms, or else how much the continuous variables can change it
// within their bounds, if that is less.
std::vector<BindingRule> FindBindingRules(const Space& space, const Point& point) {
  std::vector<BindingRule> binding;
  const std::vector<bool> inactive = space.conditions().InactiveVariables(point);
  std::vector<double> slopes;
  for (const RulePart& part : space.rules().parts()) {
    const Formula& formula = part.comparison.excess;
    const std::optional<double> excess = formula.Differentiate({point, &inactive}, slopes);
    if (!excess) continue;
    bool has_slope = false;
    double terms = 0;
    double reach = 0;
    for (size_t i = 0; i < slopes.size(); ++i) {
      const int position = formula.inputs()[i];
      const Variable& variable = space.variable(position);
      if (slopes[i] == 0 || std::isnan(slopes[i]) || variable.fixed()) continue;
      has_slope = true;
      if (point[position] != 0) terms += std::abs(slopes[i] * point[position]);
      if (!variable.discrete()) reach += std::abs(slopes[i]) * ReachOf(variable, point[position]);
    }
    const double slack =
        reach > 0 ? kBindingShare * std::min(terms, reach) : kDiscreteBindingShare * terms;
    const bool is_equality = part.comparison.relation == Comparison::Relation::kEqual;
    if (has_slope && (is_equality || -*excess <= slack)) binding.push_back({&part, reach > 0});
  }
  return binding;
}

}  // namespace natgrad::server
