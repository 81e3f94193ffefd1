#include "core/boolean/sngd/spin_transform.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace natgrad {
namespace {

bool HasBit(const std::vector<uint64_t>& bits, int index) {
  return (bits[index / 64] >> index % 64 & 1U) != 0;
}

void Toggle(const std::vector<uint64_t>& which, std::vector<uint64_t>& bits) {
  std::ranges::transform(bits, which, bits.begin(), std::bit_xor());
}

}  // namespace

SpinTransform::SpinTransform(int size)
    : flips_(size, std::vector<uint64_t>((size + 63) / 64)), adopted_(size) {
  for (int i = 0; i < size; ++i) flips_[i][i / 64] = uint64_t{1} << i % 64;
}

// Flipping the new y_j alone is the same as flipping the old y_i and y_j together.
void SpinTransform::Tau(int i, int j) { Toggle(flips_[i], flips_[j]); }

Monomial SpinTransform::Factors(const Monomial& monomial) const {
  Monomial factors;
  for (int i = 0; i < std::ssize(flips_); ++i) {
    const auto flipped = [&](int spin) { return HasBit(flips_[i], spin); };
    if (std::ranges::count_if(monomial, flipped) % 2 == 1) factors.push_back(i);
  }
  return factors;
}

std::optional<int> SpinTransform::Adopt(const Monomial& monomial) {
  const Monomial factors = Factors(monomial);
  const auto* const spare = std::ranges::find_if(factors, [&](int i) { return !adopted_[i]; });
  if (spare == factors.end()) return std::nullopt;
  for (const int factor : factors) {
    if (factor != *spare) Tau(*spare, factor);
  }
  adopted_[*spare] = true;
  return *spare;
}

SpinVector SpinTransform::Invert(std::span<const int8_t> y) const {
  std::vector<uint64_t> down((y.size() + 63) / 64);
  for (size_t i = 0; i < y.size(); ++i) {
    if (y[i] < 0) Toggle(flips_[i], down);
  }
  SpinVector x(y.size());
  for (int i = 0; i < std::ssize(x); ++i) x[i] = HasBit(down, i) ? -1 : 1;
  return x;
}

std::vector<Monomial> StrongestBasis(Polynomial polynomial, int size) {
  std::ranges::stable_sort(polynomial, std::greater(),
                           [](const Term& term) { return std::abs(term.coefficient); });
  for (int spin = 0; spin < size; ++spin) polynomial.push_back({{spin}});
  SpinTransform transform(size);
  std::vector<Monomial> basis;
  for (const Term& term : polynomial) {
    if (transform.Adopt(term.monomial)) basis.push_back(term.monomial);
  }
  return basis;
}

}  // namespace natgrad
