#include "core/boolean/exact/walsh.h"

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace natgrad {

void WalshTransform(std::span<double> table) {
  for (size_t half = 1; half < table.size(); half *= 2) {
    for (size_t block = 0; block < table.size(); block += 2 * half) {
      for (size_t i = block; i < block + half; ++i) {
        const double without = table[i];
        const double with = table[i + half];
        table[i] = without + with;
        table[i + half] = without - with;
      }
    }
  }
}

uint32_t MaskOf(const Monomial& monomial) {
  uint32_t mask = 0;
  for (const int spin : monomial) mask |= 1U << spin;
  return mask;
}

Monomial MonomialOfMask(uint32_t mask) {
  Monomial monomial;
  for (; mask != 0; mask &= mask - 1) monomial.push_back(std::countr_zero(mask));
  return monomial;
}

std::vector<Monomial> FactorsOf(const Monomial& monomial) {
  std::vector<Monomial> factors(size_t{1} << monomial.size());
  for (uint32_t mask = 1; mask < factors.size(); ++mask) {
    const int last = std::bit_width(mask) - 1;
    factors[mask] = factors[mask ^ 1U << last];
    factors[mask].push_back(monomial[last]);
  }
  return factors;
}

SpinVector SpinsOfState(uint32_t state, int spins) {
  SpinVector values(spins);
  for (int spin = 0; spin < spins; ++spin) values[spin] = SignAt(1U << spin, state);
  return values;
}

absl::Status CheckSpinCount(int spins, int limit, const char* work) {
  if (spins <= limit) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("there are ", spins, " variables; the limit for ", work, " is ", limit));
}

absl::StatusOr<std::vector<double>> Tabulate(const Polynomial& polynomial, int spins) {
  NATGRAD_RETURN_IF_ERROR(CheckSpinCount(spins, kMaxTabulatedSpins, "a table of all values"));
  std::vector<double> table(size_t{1} << spins);
  for (const Term& term : polynomial) table[MaskOf(term.monomial)] += term.coefficient;
  WalshTransform(table);
  return table;
}

std::vector<double> WalshCoefficients(std::vector<double> values) {
  WalshTransform(values);
  for (double& coefficient : values) coefficient /= values.size();
  return values;
}

}  // namespace natgrad
