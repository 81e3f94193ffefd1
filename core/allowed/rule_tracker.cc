#include "core/allowed/rule_tracker.h"

#include <algorithm>
#include <cmath>

namespace natgrad {
namespace {

// A sum within this share of its terms' magnitudes is zero but for floating-point error.
constexpr double kTrackedSumError = 1e-14;
// The limits of a broken part's violation. The first makes mending a part count for something
// however small its excess, and the second also stands for an excess that is not a number.
constexpr double kLeastViolation = 1e-6;
constexpr double kGreatestViolation = 1e100;

}  // namespace

RuleTracker::RuleTracker(const RuleGroup& group, Point& point)
    : group_(group), point_(point), states_(group.parts.size()) {
  for (size_t i = 0; i < states_.size(); ++i) {
    const RuleGroup::Part& part = group.parts[i];
    if (!part.linear) continue;
    long double sum = part.linear->constant;
    long double magnitude = std::abs(sum);
    for (size_t input = 0; input < part.members.size(); ++input) {
      const long double term =
          static_cast<long double>(part.linear->factors[input]) * value(part.members[input]);
      sum += term;
      magnitude += std::abs(term);
    }
    states_[i] = {sum, magnitude};
  }
  JudgeAll();
}

void RuleTracker::Set(int member, double value) {
  SetUnjudged(member, value);
  if (group_.members[member].deciding) return JudgeAll();
  for (const RuleGroup::Use& use : group_.members[member].uses) Judge(use.part);
}

void RuleTracker::SetUnjudged(int member, double value) {
  const RuleGroup::Member& changed = group_.members[member];
  const long double before = point_[changed.position];
  point_[changed.position] = value;
  ++work_;
  for (const auto [part, input] : changed.uses) {
    if (const std::optional<LinearForm>& linear = group_.parts[part].linear) {
      const double factor = linear->factors[input];
      states_[part].sum += factor * (value - before);
      states_[part].magnitude += std::abs(factor) * (std::abs(value) - std::abs(before));
    }
  }
}

void RuleTracker::JudgeAll() {
  inactive_ = group_.Inactive(point_);
  work_ += group_.cost + std::ssize(group_.members);
  for (int i = 0; i < std::ssize(states_); ++i) {
    const RuleGroup::Part& part = group_.parts[i];
    states_[i].applies =
        !part.conditional || std::ranges::none_of(part.comparison.excess.inputs(),
                                                  [&](int input) { return inactive_[input]; });
    Judge(i);
  }
}

void RuleTracker::Judge(int index) {
  const RuleGroup::Part& part = group_.parts[index];
  State& state = states_[index];
  bool holds = true;
  if (part.linear && state.applies) {
    ++work_;
    state.excess = static_cast<double>(state.sum);
    holds = LinearPartHolds(part, state);
  } else {
    work_ += 2 * std::ssize(part.members);
    state.excess = part.comparison.excess.Evaluate({point_, &inactive_}).value_or(0);
    const bool sign_decides = part.continuous && !part.is_equality() && state.excess != 0;
    holds = sign_decides ? state.excess < 0 : group_.Holds(part, point_, inactive_);
  }
  broken_count_ += (holds ? 0 : 1) - (state.violation > 0 ? 1 : 0);
  const double size = std::abs(state.excess) / part.unit;
  state.violation =
      holds ? 0 : kLeastViolation + (size < kGreatestViolation ? size : kGreatestViolation);
}

bool RuleTracker::LinearPartHolds(const RuleGroup::Part& part, const State& state) {
  if (std::abs(state.sum) > kTrackedSumError * state.magnitude) {
    return state.sum < 0 && !part.is_equality();
  }
  const bool tolerant =
      !part.continuous && part.comparison.relation != Comparison::Relation::kBelow;
  if (part.is_equality() || tolerant) return true;
  work_ += std::ssize(part.members);
  return group_.Holds(part, point_, inactive_);
}

}  // namespace natgrad
