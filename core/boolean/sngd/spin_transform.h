// A change of variables y(x) that is a chain of the maps tau_ij, which replace y_i by y_i y_j
// (Cucci et al., 2012). Each y_i is then a monomial of x, and x can be recovered from y.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/boolean/polynomial.h"

namespace natgrad {

class SpinTransform {
 public:
  // Starts with y = x. The transform takes size^2 bits.
  explicit SpinTransform(int size);

  // Makes `monomial` one of the y and returns its index. The monomials that were adopted earlier
  // stay as they are. Returns nothing if `monomial` is a product of those.
  std::optional<int> Adopt(const Monomial& monomial);

  // The y whose product is `monomial`.
  Monomial Factors(const Monomial& monomial) const;

  SpinVector Invert(std::span<const int8_t> y) const;

 private:
  void Tau(int i, int j);

  // For each y_i, a bit for each x that changes sign with it.
  std::vector<std::vector<uint64_t>> flips_;
  std::vector<bool> adopted_;
};

// Returns `size` monomials to become the y. The strongest terms come first, skipping any that is a
// product of stronger ones, and single spins fill the rest.
std::vector<Monomial> StrongestBasis(Polynomial polynomial, int size);

}  // namespace natgrad
