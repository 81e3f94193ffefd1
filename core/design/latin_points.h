// A Latin hypercube in the unit cube, which can be extended.
#pragma once

#include <cstdint>
#include <vector>

#include "core/design/sobol_sequence.h"
#include "core/support/random.h"

namespace natgrad {

class LatinPoints {
 public:
  LatinPoints(int dimension, uint64_t seed);

  int size() const { return static_cast<int>(points_.size()); }
  const std::vector<double>& operator[](int index) const { return points_[index]; }

  // Adds `count` points, to make n in all. Along each axis, they take those of the n equal strata
  // that are still empty. All n points are thus a Latin hypercube if n is a multiple of the earlier
  // number, and otherwise only earlier points can share a stratum.
  void Extend(int count);

 private:
  void FillEmptyStrata(int axis, int first_new);
  void SpreadOut(int first_new);

  int dimension_;
  SobolSequence sequence_;
  Random random_;
  std::vector<std::vector<double>> points_;
};

}  // namespace natgrad
