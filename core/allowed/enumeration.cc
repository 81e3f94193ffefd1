#include "core/allowed/enumeration.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/space/formulas/conditions.h"
#include "core/space/formulas/rule_tolerance.h"

namespace natgrad {
namespace {

// A range is left out only if it misses a rule by more than this share of the magnitudes involved,
// which is well above the tolerance of Rules::Hold.
constexpr double kPruningTolerance = 1e-10;

std::vector<int> EnumerationOrder(const RuleGroup& group) {
  std::vector<int> order = group.deciders;
  if (!order.empty()) {
    std::vector<int> places(group.space.parameters().size());
    int place = 0;
    for (const int each : group.space.conditions().conditional_parameters()) places[each] = ++place;
    std::ranges::stable_sort(order, {}, [&](int member) {
      return places[group.space.ParameterOf(group.members[member].position)];
    });
  }
  for (int i = 0; i < std::ssize(group.members); ++i) {
    if (!group.members[i].deciding) order.push_back(i);
  }
  return order;
}

Interval TermRange(double factor, Interval values) {
  return factor > 0 ? Interval{factor * values.lower, factor * values.upper}
                    : Interval{factor * values.upper, factor * values.lower};
}

}  // namespace

Enumeration::Enumeration(const RuleGroup& group, Point point, bool resume)
    : group_(group),
      point_(std::move(point)),
      order_(EnumerationOrder(group)),
      box_(BoundsOf(group.space)),
      reaches_(group.parts.size()) {
  for (size_t i = 0; i < reaches_.size(); ++i) {
    const RuleGroup::Part& part = group.parts[i];
    if (!part.linear) {
      const Interval range = part.comparison.excess.Range(box_);
      const double magnitude = 1 + std::abs(range.lower) + std::abs(range.upper);
      reaches_[i].tolerance = std::fmin(kPruningTolerance * magnitude, kMaxDiscreteResidue);
      continue;
    }
    Reach& reach = reaches_[i] = {part.linear->constant, part.linear->constant};
    for (size_t input = 0; input < part.members.size(); ++input) {
      const Interval term =
          TermRange(part.linear->factors[input], box_[group.members[part.members[input]].position]);
      reach.least += term.lower;
      reach.greatest += term.upper;
      reach.tolerance += kPruningTolerance * (std::abs(term.lower) + std::abs(term.upper));
    }
  }
  int64_t uncounted = 0;
  if (!resume) {
    pending_.push_back(order_.empty() ? Branch() : WholeBranch(0, uncounted));
    return;
  }
  const std::vector<bool> inactive = group.Inactive(point_);
  for (int depth = 0; depth < std::ssize(order_); ++depth) {
    const RuleGroup::Member& member = MemberAt(depth);
    const double value = point_[member.position];
    const Branch rest{depth, member.variable.NearestLevel(value) + 1, member.variable.levels() - 1};
    if (!inactive[member.position] && rest.first <= rest.last) pending_.push_back(rest);
    Narrow(depth, {value, value});
    deepest_ = depth;
  }
}

Enumeration::Status Enumeration::Next(int64_t& work) {
  while (!pending_.empty()) {
    if (work <= 0) return Status::kOutOfWork;
    const auto [depth, first, last] = pending_.back();
    pending_.pop_back();
    if (!order_.empty()) {
      for (; deepest_ > depth; --deepest_) {
        Narrow(deepest_,
               {MemberAt(deepest_).variable.lower(), MemberAt(deepest_).variable.upper()});
      }
      deepest_ = depth;
      Narrow(depth, {MemberAt(depth).variable.Value(first), MemberAt(depth).variable.Value(last)});
      if (IsExcluded(depth, work)) continue;
    }
    if (first < last) {
      const int64_t middle = std::midpoint(first, last);
      pending_.push_back({depth, middle + 1, last});
      pending_.push_back({depth, first, middle});
    } else if (depth + 1 < std::ssize(order_)) {
      pending_.push_back(WholeBranch(depth + 1, work));
    } else {
      work -= group_.cost + std::ssize(point_) / 8;
      if (group_.Holds(point_)) return Status::kFound;
    }
  }
  return Status::kEnded;
}

// All variables that decide whether this one is active have their values by now.
Enumeration::Branch Enumeration::WholeBranch(int depth, int64_t& work) const {
  const RuleGroup::Member& member = MemberAt(depth);
  if (member.conditional) {
    work -= std::ssize(group_.space.parameters());
    if (group_.Inactive(point_)[member.position]) {
      const double canonical = group_.space.conditions().canonical_values()[member.position];
      const int64_t level = member.variable.NearestLevel(canonical);
      return {depth, level, level};
    }
  }
  return {depth, 0, member.variable.levels() - 1};
}

void Enumeration::Narrow(int depth, Interval values) {
  const RuleGroup::Member& member = MemberAt(depth);
  const Interval before = std::exchange(box_[member.position], values);
  point_[member.position] = values.lower;
  for (const auto [part, input] : member.uses) {
    const std::optional<LinearForm>& linear = group_.parts[part].linear;
    if (!linear) continue;
    const Interval old_term = TermRange(linear->factors[input], before);
    const Interval new_term = TermRange(linear->factors[input], values);
    reaches_[part].least += static_cast<long double>(new_term.lower) - old_term.lower;
    reaches_[part].greatest += static_cast<long double>(new_term.upper) - old_term.upper;
  }
}

// A conditional part excludes nothing until all of its inputs are known to be active.
bool Enumeration::IsExcluded(int depth, int64_t& work) const {
  work -= 4;
  for (const auto [index, unused] : MemberAt(depth).uses) {
    const RuleGroup::Part& part = group_.parts[index];
    const Reach& reach = reaches_[index];
    Interval excess{static_cast<double>(reach.least), static_cast<double>(reach.greatest)};
    double tolerance = reach.tolerance;
    --work;
    if (!part.linear) {
      work -= 4 * std::ssize(part.members);
      excess = part.comparison.excess.Range(box_);
      for (const int input : part.comparison.excess.inputs()) {
        tolerance += kPruningTolerance * std::abs(box_[input].lower);
      }
    }
    if (!ExcludesPart(part, excess, tolerance)) continue;
    if (!part.conditional) return true;
    if (depth < std::ssize(group_.deciders)) continue;
    work -= std::ssize(group_.space.parameters());
    const std::vector<bool> inactive = group_.Inactive(point_);
    const auto is_inactive = [&](int input) { return inactive[input]; };
    if (std::ranges::none_of(part.comparison.excess.inputs(), is_inactive)) return true;
  }
  return false;
}

bool ExcludesPart(const RuleGroup::Part& part, Interval excess, double tolerance) {
  return excess.lower > tolerance || (part.is_equality() && excess.upper < -tolerance);
}

std::vector<Interval> BoundsOf(const Space& space) {
  std::vector<Interval> bounds;
  bounds.reserve(space.size());
  for (const Variable& variable : space.variables()) {
    bounds.push_back({variable.lower(), variable.upper()});
  }
  return bounds;
}

}  // namespace natgrad
