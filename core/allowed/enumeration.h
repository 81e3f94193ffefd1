// Lists the canonical points that keep the rules of a group of discrete variables.
//
// It searches depth first, halving one variable's range of levels at a time, and leaves out the
// ranges in which interval arithmetic shows that a rule is broken.
#pragma once

#include <cstdint>
#include <vector>

#include "core/allowed/rule_group.h"

namespace natgrad {

class Enumeration {
 public:
  enum class Status : uint8_t { kFound, kEnded, kOutOfWork };

  // `point` gives the values of the variables that are not members. With `resume`, it is a point
  // that an earlier enumeration has found, and this one goes on behind it.
  Enumeration(const RuleGroup& group, Point point, bool resume = false);

  // Finds the next point, and subtracts the work from `work`, in the unit of RuleGroup::cost.
  Status Next(int64_t& work);

  const Point& point() const { return point_; }

 private:
  // The levels that remain to be searched for the variable at one depth.
  struct Branch {
    int depth = 0;
    int64_t first = 0;
    int64_t last = 0;
  };

  // The least and the greatest value of a linear part in the current box. Any other part has only
  // the tolerance.
  struct Reach {
    long double least = 0;
    long double greatest = 0;
    double tolerance = 0;
  };

  const RuleGroup::Member& MemberAt(int depth) const { return group_.members[order_[depth]]; }
  Branch WholeBranch(int depth, int64_t& work) const;
  void Narrow(int depth, Interval values);
  bool IsExcluded(int depth, int64_t& work) const;

  const RuleGroup& group_;
  Point point_;
  // The members, with the deciding ones first and each of those behind all that it depends on.
  std::vector<int> order_;
  std::vector<Interval> box_;   // For each variable of the space.
  std::vector<Reach> reaches_;  // For each part.
  std::vector<Branch> pending_;
  int deepest_ = -1;  // No variable behind this depth is narrowed.
};

// Whether no number in the interval, or within `tolerance` of it, is an excess at which the part
// holds.
bool ExcludesPart(const RuleGroup::Part& part, Interval excess, double tolerance);

// The bounds of every variable.
std::vector<Interval> BoundsOf(const Space& space);

}  // namespace natgrad
