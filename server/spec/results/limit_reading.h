// Sets each limit of a session beside the number that a completed trial has for it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "natgrad/v1/session.pb.h"
#include "server/spec/goal.h"

namespace natgrad::server {

// One limit and a trial's value for it. A limit is either one side of a constraint that the spec
// declares on a metric, or a "told" constraint: an entry of Result.constraints, which must be <= 0.
struct LimitReading {
  // How far the value lies beyond the limit: positive if the limit is broken. Always finite.
  double Excess() const;

  // The unit in which to measure the excess: the limit's magnitude or, if the limit is zero, the
  // width of its range. A one-sided limit of zero, which every told constraint is, has none.
  std::optional<double> NaturalScale() const;

  v1::Limit View() const;

  // Points into the goal. Null for a told constraint.
  const std::string* metric = nullptr;
  // The position of a told constraint in Result.constraints.
  int index = 0;
  bool upper = true;
  double limit = 0;
  // The distance to the other end of the metric's range. Zero if there is no other.
  double width = 0;
  double value = 0;
};

// Returns the readings in the order of the constraints of Goal::OutcomeOf, which is the same for
// all completed trials of a session.
std::vector<LimitReading> ReadLimits(const Goal& goal, const v1::Trial& completed);

}  // namespace natgrad::server
