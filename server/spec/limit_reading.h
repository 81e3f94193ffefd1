// A completed trial's numbers beside their limits.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "natgrad/v1/session.pb.h"
#include "server/spec/goal.h"

namespace natgrad::server {

// One side of a declared constraint, or one told constraint.
struct LimitReading {
  // Positive if the limit is broken. Always finite.
  double Excess() const;

  // The size that the limit itself gives to a gap: its magnitude or, if it is zero, the width of
  // its range. Nothing for a lone zero, as every told constraint is.
  std::optional<double> NaturalScale() const;

  v1::Limit View() const;

  // Within the goal. Null for a told constraint.
  const std::string* metric = nullptr;
  // Of a told constraint.
  int index = 0;
  bool upper = true;
  double limit = 0;
  // The distance to the other end of the metric's range. Zero if there is no other.
  double width = 0;
  double value = 0;
};

// In the order of Goal::OutcomeOf, which is the same for all completed trials of a session.
std::vector<LimitReading> ReadLimits(const Goal& goal, const v1::Trial& completed);

}  // namespace natgrad::server
