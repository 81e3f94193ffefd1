// Evenly spaced values that print without floating-point residue.
#pragma once

#include <cstdint>

namespace natgrad {

// The numbers first + k * step, computed in decimal as a person would: 0.1 + 2 * 0.1 is 0.3.
class DecimalGrid {
 public:
  DecimalGrid(double first, double step);

  double step() const { return step_; }

  // `index` is from 0 to 2^55.
  double operator[](int64_t index) const;

 private:
  double first_;
  double step_;
  // `first` and `step` in units of 10^exponent_. Both are zero if the two have no common unit
  // within 64 bits, and the grid is then computed in binary.
  int64_t first_units_ = 0;
  int64_t step_units_ = 0;
  int exponent_ = 0;
};

}  // namespace natgrad
