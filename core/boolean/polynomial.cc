#include "core/boolean/polynomial.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace natgrad {

bool MonomialBefore(const Monomial& left, const Monomial& right) {
  return left.size() != right.size() ? left.size() < right.size() : left < right;
}

Monomial Multiply(const Monomial& left, const Monomial& right) {
  Monomial product;
  std::ranges::set_symmetric_difference(left, right, std::back_inserter(product));
  return product;
}

int Evaluate(const Monomial& monomial, std::span<const int8_t> spins) {
  int sign = 1;
  for (const int spin : monomial) sign *= spins[spin];
  return sign;
}

double Evaluate(const Polynomial& polynomial, std::span<const int8_t> spins) {
  double sum = 0;
  for (const Term& term : polynomial) sum += term.coefficient * Evaluate(term.monomial, spins);
  return sum;
}

Polynomial Simplified(Polynomial polynomial) {
  std::ranges::stable_sort(polynomial, MonomialBefore, &Term::monomial);
  Polynomial merged;
  for (Term& term : polynomial) {
    if (!merged.empty() && merged.back().monomial == term.monomial) {
      merged.back().coefficient += term.coefficient;
    } else {
      merged.push_back(std::move(term));
    }
  }
  std::erase_if(merged, [](const Term& term) { return term.coefficient == 0; });
  return merged;
}

Polynomial Scaled(Polynomial polynomial, double factor) {
  for (Term& term : polynomial) term.coefficient *= factor;
  return polynomial;
}

std::vector<Monomial> SupportOf(const Polynomial& polynomial) {
  std::vector<Monomial> support;
  support.reserve(polynomial.size());
  for (const Term& term : polynomial) support.push_back(term.monomial);
  return support;
}

}  // namespace natgrad
