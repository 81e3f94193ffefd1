// When a learned model counts as reproducing a result.
#pragma once

#include "core/distribution.h"
#include "core/support/archive.h"

namespace natgrad {

// A prediction misses a result if its error exceeds this share of the model's standard deviation at
// uniform points. The value is a heuristic, far above the rounding of a fit.
inline constexpr double kExactTolerance = 1e-5;

// How far a model of values may be from a result and still reproduce it.
class ExactTolerance {
 public:
  explicit ExactTolerance(const Polynomial& model);

  double of_any_result() const { return kExactTolerance * deviation_; }

  // The best value must also be right to four digits. Otherwise large terms, such as penalties,
  // would hide that the model lacks the small ones that decide among the good points.
  double of_best(double value) const;

 private:
  double deviation_ = 0;
};

// Saves or restores a LearnedModel.
void TransferModel(Archive& archive, LearnedModel& model);

}  // namespace natgrad
