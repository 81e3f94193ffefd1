// A certified lower bound on the minimum of a polynomial in spins.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "core/boolean/polynomial.h"

namespace natgrad {

inline constexpr int kMaxBoundTerms = 10'000;
// The default limit on work, counted in matrix entries touched. At a few nanoseconds each, a call
// ends well before a client's deadline.
inline constexpr int64_t kBoundWork = 1'000'000'000;

struct LowerBound {
  double value = 0;
  // Whether no violated inequality was left. If not, the work ran out first.
  bool converged = false;
};

// Returns a number that no value of the polynomial is below, from its linear relaxation with
// cutting planes. The bound holds however little work is allowed.
absl::StatusOr<LowerBound> BoundMinimum(const Polynomial& polynomial, int64_t work = kBoundWork);

}  // namespace natgrad
