// What the fronts with and without noise have in common. FrontKeeper documents the methods.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/pareto/archive/former_members.h"
#include "core/pareto/archive/pareto_set.h"
#include "core/pareto/front_keeper.h"

namespace natgrad {

class KeptFront {
 public:
  explicit KeptFront(Values thresholds) : thresholds_(std::move(thresholds)), set_(thresholds_) {}
  virtual ~KeptFront() = default;

  virtual bool Observe(int64_t id, const Point& point, const Outcome& outcome) = 0;
  virtual FrontMember MemberOf(const ParetoSet::Entry& entry) const = 0;
  virtual std::vector<FormerMember> CopyFormerMembers() const = 0;
  virtual void Transfer(Archive& archive) = 0;

  const Values& thresholds() const { return thresholds_; }
  const ParetoSet& set() const { return set_; }
  int64_t results() const { return results_; }

  Values Unpadded(const PaddedValues& values) const {
    return {values.begin(), values.begin() + std::ssize(thresholds_)};
  }

 protected:
  const Values thresholds_;
  ParetoSet set_;
  FormerMembers former_members_;
  int64_t results_ = 0;
};

}  // namespace natgrad
