#include "core/allowed/rule_group.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "core/space/formulas/conditions.h"
#include "core/space/formulas/rules.h"

namespace natgrad {
namespace {

// The work of evaluating a formula, beyond that of reading its inputs.
constexpr int kCostOfAPart = 8;
// A variable's range is four times its scale.
constexpr double kScaledRange = 4;

bool IsConditionalVariable(const Space& space, int position) {
  return !space.conditions().empty() &&
         space.conditions().IsConditional(space.ParameterOf(position));
}

bool IsDecidingVariable(const Space& space, int position) {
  return std::ranges::binary_search(space.conditions().deciding_variables(), position);
}

double TypicalChange(const RuleGroup& group, const RuleGroup::Part& part) {
  double change = 0;
  for (int i = 0; part.linear && i < std::ssize(part.members); ++i) {
    const Variable& variable = group.members[part.members[i]].variable;
    const double scale = variable.log() ? variable.upper() / kScaledRange : variable.scale();
    change = std::max(change, std::abs(part.linear->factors[i]) * scale);
  }
  return std::isnormal(change) ? change : 1;
}

// Disjoint sets of variables, by union and find.
class LinkedVariables {
 public:
  explicit LinkedVariables(int count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  int Root(int variable) {
    while (parents_[variable] != variable) {
      variable = parents_[variable] = parents_[parents_[variable]];
    }
    return variable;
  }

  void Link(int left, int right) { parents_[Root(left)] = Root(right); }

 private:
  std::vector<int> parents_;
};

}  // namespace

RuleGroup RuleGroup::Of(const Space& space, const RoundingGrids& grids, std::span<const int> parts,
                        std::vector<int> more_variables) {
  RuleGroup group{.space = space};
  std::vector<int> positions = std::move(more_variables);
  for (const int index : parts) {
    const Comparison& comparison = space.rules().parts()[index].comparison;
    group.parts.push_back({index, comparison, comparison.excess.Linear()});
    const std::vector<int>& inputs = comparison.excess.inputs();
    positions.insert(positions.end(), inputs.begin(), inputs.end());
    group.cost += kCostOfAPart + std::ssize(inputs);
  }
  group.has_conditions = std::ranges::any_of(positions, [&](int position) {
    return IsConditionalVariable(space, position) || IsDecidingVariable(space, position);
  });
  if (group.has_conditions) {
    const std::vector<int>& deciding = space.conditions().deciding_variables();
    positions.insert(positions.end(), deciding.begin(), deciding.end());
  }
  std::ranges::sort(positions);
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());

  for (const int position : positions) {
    Member member{.position = position,
                  .variable = space.variable(position),
                  .conditional = IsConditionalVariable(space, position),
                  .deciding = IsDecidingVariable(space, position)};
    if (const auto grid = grids.find(position); grid != grids.end()) member.grid = grid->second;
    if (member.deciding) group.deciders.push_back(group.members.size());
    group.members.push_back(std::move(member));
  }
  for (int i = 0; i < std::ssize(group.parts); ++i) {
    Part& part = group.parts[i];
    for (const int position : part.comparison.excess.inputs()) {
      const int index = std::ranges::lower_bound(positions, position) - positions.begin();
      Member& member = group.members[index];
      member.uses.push_back({i, static_cast<int>(part.members.size())});
      part.members.push_back(index);
      part.continuous = part.continuous || !member.variable.discrete();
      part.conditional = part.conditional || member.conditional;
    }
    part.unit = TypicalChange(group, part);
  }
  return group;
}

RuleGroup RuleGroup::OfWholeSpace(const Space& space) {
  std::vector<int> parts(space.rules().parts().size());
  std::iota(parts.begin(), parts.end(), 0);
  return Of(space, {}, parts, space.flat_variables());
}

bool RuleGroup::discrete() const {
  return std::ranges::all_of(members, &Variable::discrete, &Member::variable);
}

bool RuleGroup::is_plain_mixture() const {
  return parts.size() == 1 && space.rules().parts()[parts[0].index].rule == kMixtureSum &&
         members.size() == parts[0].members.size();
}

std::vector<bool> RuleGroup::Inactive(const Point& point) const {
  return has_conditions ? space.conditions().InactiveVariables(point)
                        : std::vector<bool>(point.size());
}

bool RuleGroup::Holds(const Part& part, const Point& point,
                      const std::vector<bool>& inactive) const {
  return space.rules().PartHolds(part.index, point, inactive);
}

bool RuleGroup::Holds(const Point& point) const {
  const std::vector<bool> inactive = Inactive(point);
  return std::ranges::all_of(parts, [&](const Part& part) { return Holds(part, point, inactive); });
}

std::vector<double> RuleGroup::ValuesIn(const Point& point) const {
  std::vector<double> values;
  values.reserve(members.size());
  for (const Member& member : members) values.push_back(point[member.position]);
  return values;
}

void RuleGroup::Assign(std::span<const double> values, Point& point) const {
  for (size_t i = 0; i < members.size(); ++i) point[members[i].position] = values[i];
}

double RuleGroup::SquaredDistance(std::span<const double> from, std::span<const double> to) const {
  double sum = 0;
  for (size_t i = 0; i < members.size(); ++i) {
    const double step = ScaledStep(members[i].variable, from[i], to[i]);
    sum += step * step;
  }
  return sum;
}

std::vector<RuleGroup> IndependentGroups(const Space& space, const RoundingGrids& grids) {
  // Two further elements stand for the conditions, and for the parts that read nothing.
  const int conditions = space.size();
  const int nothing = space.size() + 1;
  LinkedVariables linked(space.size() + 2);
  const std::vector<RulePart>& parts = space.rules().parts();
  for (const RulePart& part : parts) {
    const std::vector<int>& inputs = part.comparison.excess.inputs();
    for (const int position : inputs) {
      linked.Link(position, inputs.front());
      if (IsConditionalVariable(space, position) || IsDecidingVariable(space, position)) {
        linked.Link(position, conditions);
      }
    }
  }
  std::map<int, std::vector<int>> parts_by_root;
  if (!space.conditions().empty()) parts_by_root[linked.Root(conditions)] = {};
  for (int i = 0; i < std::ssize(parts); ++i) {
    const std::vector<int>& inputs = parts[i].comparison.excess.inputs();
    parts_by_root[linked.Root(inputs.empty() ? nothing : inputs.front())].push_back(i);
  }
  std::vector<RuleGroup> groups;
  for (const auto& [root, indices] : parts_by_root) {
    if (root != linked.Root(conditions)) {
      groups.push_back(RuleGroup::Of(space, grids, indices));
      continue;
    }
    groups.push_back(RuleGroup::Of(space, grids, indices, space.conditions().deciding_variables()));
    groups.back().has_conditions = true;
  }
  return groups;
}

double ScaledStep(const Variable& variable, double from, double to) {
  if (from == to) return 0;
  if (variable.kind() == Variable::Kind::kUnordered) return kScaledRange;
  return (variable.log() ? std::log(to) - std::log(from) : to - from) / variable.scale();
}

}  // namespace natgrad
