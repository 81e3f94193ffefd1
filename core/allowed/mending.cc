#include "core/allowed/mending.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/allowed/level_search.h"
#include "core/allowed/projection.h"
#include "core/space/formulas/rules.h"
#include "core/support/random.h"

namespace natgrad {
namespace {

bool HasGrids(const RuleGroup& group) {
  return std::ranges::any_of(group.members,
                             [](const auto& member) { return member.grid.has_value(); });
}

void RoundMembers(const RuleGroup& group, Point& point) {
  for (const RuleGroup::Member& member : group.members) {
    double& value = point[member.position];
    value = member.grid ? member.grid->Nearest(value) : member.variable.Nearest(value);
  }
}

// Independent exponential numbers, divided by their sum, are uniform on the simplex.
bool DrawShares(const RuleGroup& group, const RuleGroup::Part& sum, Point& point, Random& random) {
  double spare = 1;
  double total = 0;
  for (const int index : sum.members) {
    const RuleGroup::Member& share = group.members[index];
    spare -= share.variable.lower();
    total += point[share.position] = share.variable.fixed() ? 0 : -std::log1p(-random.Uniform());
  }
  bool within_bounds = true;
  for (const int index : sum.members) {
    const RuleGroup::Member& share = group.members[index];
    double& value = point[share.position];
    const double drawn = share.variable.lower() + (total > 0 ? spare * (value / total) : 0);
    value = share.variable.Nearest(drawn);
    within_bounds = within_bounds && value == drawn;
  }
  return within_bounds;
}

}  // namespace

// Each stage leaves less freedom than the one before: all numbers move, then the levels are
// settled, then the continuous variables, and last the digits of those that are rounded.
bool Mend(const RuleGroup& group, Point& point, Random& random) {
  const bool has_grids = HasGrids(group);
  if (!has_grids && group.Holds(point)) return true;
  if (HasNumericLevels(group)) {
    const std::vector<double> given = group.ValuesIn(point);
    if (!Project(group, Movable::kNumeric, point)) group.Assign(given, point);
    RoundMembers(group, point);
  }
  if (!std::ranges::all_of(group.parts, &RuleGroup::Part::continuous) &&
      !SearchLevels(group, {.discrete_parts_only = true}, point, random)) {
    return false;
  }
  if (group.discrete()) return group.Holds(point);

  const std::vector<double> unprojected = group.ValuesIn(point);
  if (!ProjectToNearest(group, point)) group.Assign(unprojected, point);
  if (has_grids) {
    RoundMembers(group, point);
    const std::vector<double> rounded = group.ValuesIn(point);
    if (!Project(group, Movable::kUnrounded, point)) group.Assign(rounded, point);
  }
  if (group.Holds(point)) return true;
  SearchLevels(group, {}, point, random);
  return Project(group, Movable::kUnrounded, point) && group.Holds(point);
}

bool DrawMembers(const RuleGroup& group, Point& point, Random& random) {
  for (const RuleGroup::Member& member : group.members) {
    const Variable& variable = member.variable;
    point[member.position] =
        variable.has_loose_bounds()
            ? variable.SampleAroundGuess(std::max(random.Uniform(-1, 1), 0.0), random)
            : variable.Sample(random);
  }
  bool within_bounds = true;
  for (const RuleGroup::Part& part : group.parts) {
    if (group.space.rules().parts()[part.index].rule != kMixtureSum) continue;
    within_bounds = DrawShares(group, part, point, random) && within_bounds;
  }
  return within_bounds;
}

}  // namespace natgrad
