// The front of a problem without noise, on which every result stands for itself.
#pragma once

#include "core/pareto/archive/kept_front.h"

namespace natgrad {

// An entry's tag is its arrival.
class ExactFront final : public KeptFront {
 public:
  using KeptFront::KeptFront;

  bool Observe(int64_t id, const Point& point, const Outcome& outcome) override;
  FrontMember MemberOf(const ParetoSet::Entry& entry) const override;
  std::vector<FormerMember> CopyFormerMembers() const override;
  void Transfer(Archive& archive) override;
};

}  // namespace natgrad
