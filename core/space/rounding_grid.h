// Rounds trials to the digits that a simulator's input format can hold.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "absl/status/statusor.h"
#include "core/space/variable.h"

namespace natgrad {

// The values of a continuous variable that can be written with a limited number of digits.
class RoundingGrid {
 public:
  struct Precision {
    std::optional<int> decimals;  // After the decimal point.
    std::optional<int> digits;    // Significant ones.
  };

  // Refuses a precision that is too coarse for the variable's bounds. Errors name fields within
  // the precision.
  static absl::StatusOr<RoundingGrid> Create(Precision precision, const Variable& variable);

  // Returns the grid's nearest value within the variable's bounds.
  double Nearest(double value) const;

 private:
  explicit RoundingGrid(Precision precision) : precision_(precision) {}

  Precision precision_;
  double least_ = -kInfinity;
  double greatest_ = kInfinity;
};

// Keyed by the position of the variable in a point.
using RoundingGrids = std::map<int, RoundingGrid>;

void RoundToGrids(const RoundingGrids& grids, std::span<double> point);

}  // namespace natgrad
