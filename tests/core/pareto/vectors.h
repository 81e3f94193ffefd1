// Objective vectors for the tests of fronts.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/outcome.h"
#include "core/pareto/dominance.h"
#include "core/support/random.h"

namespace natgrad {

inline Outcome OutcomeWithValues(const Values& values) {
  return {.value = values[0], .other_values = {values.begin() + 1, values.end()}};
}

// Whole numbers below `levels`, most of them near a plane, so that many tie and many trade off.
inline Values LatticeVector(int objectives, int levels, Random& random) {
  Values vector(objectives);
  int sum = 0;
  for (int i = 1; i < objectives; ++i) sum += vector[i] = random.Below(levels);
  vector[0] = std::min<int>(levels - 1 - sum / (objectives - 1) + random.Below(3), levels - 1);
  return vector;
}

// On the positive part of the unit sphere, where no vector dominates another.
inline Values SphereVector(int objectives, Random& random) {
  Values vector(objectives);
  double squares = 0;
  for (double& value : vector) squares += std::pow(value = std::abs(random.Normal()), 2);
  for (double& value : vector) value /= std::sqrt(squares);
  return vector;
}

}  // namespace natgrad
