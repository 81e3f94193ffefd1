// Functions of a few spins as tables of all their values. In the index of a value, a set bit i
// means that spin i is -1. In the index of a coefficient, it means that spin i is a factor.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "core/boolean/polynomial.h"

namespace natgrad {

inline constexpr int kMaxTabulatedSpins = 20;

// The fast Walsh-Hadamard transform. It turns coefficients into values, and probabilities into the
// means of all monomials. Applying it twice multiplies by the table's size, which must be a power
// of two.
void WalshTransform(std::span<double> table);

uint32_t MaskOf(const Monomial& monomial);
Monomial MonomialOfMask(uint32_t mask);
SpinVector SpinsOfState(uint32_t state, int spins);

// Every product of a subset of the monomial's spins. Bit i of a product's index says whether it
// holds the monomial's i-th spin.
std::vector<Monomial> FactorsOf(const Monomial& monomial);

// The value of a monomial in a state.
inline int SignAt(uint32_t mask, uint32_t state) {
  return 1 - 2 * (std::popcount(mask & state) & 1);
}

// Refuses more than `limit` spins. `work` names the computation in the message, as in "flows".
absl::Status CheckSpinCount(int spins, int limit, const char* work);

// The polynomial's spins are numbered below `spins`.
absl::StatusOr<std::vector<double>> Tabulate(const Polynomial& polynomial, int spins);

// The table of coefficients of the one polynomial that has these values.
std::vector<double> WalshCoefficients(std::vector<double> values);

}  // namespace natgrad
