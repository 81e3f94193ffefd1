// Follows how far a point breaks each part of a group, while its values change one at a time. A
// change costs a constant time for each linear part that reads the variable.
#pragma once

#include <cstdint>
#include <vector>

#include "core/allowed/rule_group.h"

namespace natgrad {

// The tracker's verdict on a linear part can differ from RuleGroup::Holds within floating-point
// error, so its users check their result.
class RuleTracker {
 public:
  // Both arguments must outlive the tracker, which changes `point` in place.
  RuleTracker(const RuleGroup& group, Point& point);

  double value(int member) const { return point_[group_.members[member].position]; }
  void Set(int member, double value);

  // For changing many values at once. The verdicts are out of date until JudgeAll is called.
  void SetUnjudged(int member, double value);
  void JudgeAll();

  // The part's excess. It is 0 if the part does not apply.
  double excess(int part) const { return states_[part].excess; }

  // Zero if the part holds. Otherwise positive, and growing with the excess.
  double violation(int part) const { return states_[part].violation; }

  int broken_count() const { return broken_count_; }
  const std::vector<bool>& inactive() const { return inactive_; }

  // The work so far, in the unit of RuleGroup::cost.
  int64_t work() const { return work_; }

 private:
  struct State {
    // Of a linear part: its value and the magnitudes of its terms, whether it applies or not.
    long double sum = 0;
    long double magnitude = 0;
    bool applies = true;
    double excess = 0;
    double violation = 0;
  };

  void Judge(int index);
  bool LinearPartHolds(const RuleGroup::Part& part, const State& state);

  const RuleGroup& group_;
  Point& point_;
  std::vector<bool> inactive_;
  std::vector<State> states_;
  int broken_count_ = 0;
  int64_t work_ = 0;
};

}  // namespace natgrad
