#include "core/allowed/typed_points.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/allowed/projection.h"
#include "core/allowed/rule_group.h"
#include "core/space/formulas/conditions.h"
#include "core/space/formulas/rule_tolerance.h"
#include "core/space/formulas/rules.h"

namespace natgrad {
namespace {

// Returns indices into Rules::parts().
std::vector<int> MissedEqualities(const Space& space, const Point& point) {
  const std::vector<RulePart>& parts = space.rules().parts();
  const std::vector<bool> inactive = space.conditions().InactiveVariables(point);
  std::vector<int> missed;
  for (int i = 0; i < std::ssize(parts); ++i) {
    const bool is_equality = parts[i].comparison.relation == Comparison::Relation::kEqual;
    if (is_equality && !space.rules().PartHolds(i, point, inactive)) missed.push_back(i);
  }
  return missed;
}

}  // namespace

std::optional<int> FindRuleBrokenByRounding(const Space& space, const Point& point) {
  const std::vector<bool> inactive = space.conditions().InactiveVariables(point);
  const auto is_explained = [&](const RulePart& part) {
    return ComparisonHolds(part.comparison, space, {point, &inactive}, PointSource::kTyped) ||
           RoundingExplainsMiss(part.comparison, space, {point, &inactive});
  };
  if (!std::ranges::all_of(space.rules().parts(), is_explained)) return std::nullopt;
  return space.rules().FirstBroken(point);
}

std::optional<int> MoveOntoEqualities(const Space& space, const RoundingGrids& grids,
                                      Point& point) {
  if (space.rules().texts().empty()) return std::nullopt;
  const std::vector<int> missed = MissedEqualities(space, point);
  if (missed.empty()) return std::nullopt;
  // The mixtures' sums come last, and Space::Admit has mended those.
  const int rule = space.rules().parts()[missed.front()].rule;
  if (rule == kMixtureSum) return std::nullopt;

  const auto is_missed = [&](const RuleGroup::Part& part) {
    return std::ranges::binary_search(missed, part.index);
  };
  Point moved = point;
  for (const RuleGroup& group : IndependentGroups(space, grids)) {
    if (std::ranges::any_of(group.parts, is_missed)) Project(group, Movable::kUnrounded, moved);
  }
  const Conditions& conditions = space.conditions();
  if (!MissedEqualities(space, moved).empty() || space.rules().FirstBroken(moved) ||
      conditions.InactiveVariables(moved) != conditions.InactiveVariables(point)) {
    return rule;
  }
  conditions.Canonicalize(moved);
  point = std::move(moved);
  return std::nullopt;
}

}  // namespace natgrad
