// Pseudo-Boolean functions as polynomials in spins, f(x) = sum c_alpha x^alpha.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"

namespace natgrad {

// Each element is +1 or -1.
using SpinVector = std::vector<int8_t>;

// The spins that are multiplied, in rising order. The empty monomial is the constant 1.
using Monomial = absl::InlinedVector<int, 6>;

struct Term {
  bool operator==(const Term&) const = default;

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(monomial, coefficient);
  }

  Monomial monomial;
  double coefficient = 0;
};

using Polynomial = std::vector<Term>;

// The standard order of monomials: by degree, and within a degree as in a dictionary.
bool MonomialBefore(const Monomial& left, const Monomial& right);

// The square of a spin is 1, so the product holds the spins that are in exactly one factor.
Monomial Multiply(const Monomial& left, const Monomial& right);

int Evaluate(const Monomial& monomial, std::span<const int8_t> spins);
double Evaluate(const Polynomial& polynomial, std::span<const int8_t> spins);

// The same function with its terms in order, each monomial once and no coefficient zero.
Polynomial Simplified(Polynomial polynomial);

Polynomial Scaled(Polynomial polynomial, double factor);

// The monomials of the polynomial's terms.
std::vector<Monomial> SupportOf(const Polynomial& polynomial);

}  // namespace natgrad
