// The values that keep one group's rules, as far as some points among them show.
#pragma once

#include <cstdint>
#include <vector>

#include "core/allowed/rule_group.h"

namespace natgrad {

class Random;

// Each method changes only the values of the group's members in the point.
class GroupRegion {
 public:
  // Explores the region, from a `point` that keeps the rules. `size` is the number of points to
  // keep.
  GroupRegion(RuleGroup group, int size, Point point, Random& random);

  const RuleGroup& group() const { return group_; }

  void MoveInside(Point& point, Random& random) const;
  void Sample(Point& point, Random& random) const;
  void MoveToCenter(Point& point, Random& random) const;

 private:
  enum class Sampling : uint8_t {
    kRejection,
    kWalkFromKnown,
    // A walk does not get far, as on a thin curved shell or between islands. So it starts from a
    // random point that has been moved inside.
    kWalkFromAnywhere,
  };

  bool DrawByRejection(int64_t draws, Point& point, Random& random) const;
  void ExploreByWalking(int size, Point& point, Random& random);
  const std::vector<double>& NearestKnown(const std::vector<double>& values) const;

  RuleGroup group_;
  Sampling sampling_ = Sampling::kRejection;
  // The members' values at points that keep the rules. Never empty.
  std::vector<std::vector<double>> known_;
};

}  // namespace natgrad
