#pragma once

#include <gmock/gmock.h>

#include <Eigen/Core>
#include <algorithm>
#include <numeric>
#include <vector>

#include "core/boolean/exact/exponential_family.h"
#include "core/boolean/exact/walsh.h"
#include "core/support/random.h"
#include "tests/support/status_matchers.h"

namespace natgrad {

// x1 + 2 x2 + interaction * x1 x2
inline Polynomial Toy(double interaction = 3) {
  return {{{0}, 1}, {{1}, 2}, {{0, 1}, interaction}};
}

inline std::vector<double> ToyValues(double interaction = 3) {
  return Unwrap(Tabulate(Toy(interaction), 2));
}

inline ExponentialFamily FamilyOf(int spins, const std::vector<Monomial>& statistics) {
  return Unwrap(ExponentialFamily::Create(spins, statistics));
}

inline ExponentialFamily FamilyUpTo(int spins, int order) {
  return Unwrap(ExponentialFamily::UpToOrder(spins, order));
}

inline absl::StatusOr<FamilyMember> MemberWithExpectation(const ExponentialFamily& family,
                                                          const Eigen::VectorXd& expectation) {
  return family.WithMixed(expectation, Eigen::VectorXd::Zero(family.size()));
}

inline Eigen::VectorXd Numbers(const std::vector<double>& numbers) {
  return Eigen::Map<const Eigen::VectorXd>(numbers.data(), numbers.size());
}

inline Eigen::VectorXd NormalNumbers(int size, double scale, Random& random) {
  Eigen::VectorXd numbers(size);
  for (double& number : numbers) number = scale * random.Normal();
  return numbers;
}

// Of normal coefficients, and orders from `least_order` to `most_order`.
inline Polynomial RandomPolynomial(int spins, int terms, int least_order, int most_order,
                                   Random& random) {
  std::vector<int> order(spins);
  std::iota(order.begin(), order.end(), 0);
  Polynomial polynomial;
  for (int term = 0; term < terms; ++term) {
    random.Shuffle(order);
    const int size = least_order + random.Below(most_order - least_order + 1);
    Monomial monomial(order.begin(), order.begin() + size);
    std::ranges::sort(monomial);
    polynomial.push_back({monomial, random.Normal()});
  }
  return Simplified(polynomial);
}

MATCHER_P2(IsWithin, tolerance, expected, "") {
  for (int i = 0; i < arg.size(); ++i) *result_listener << arg.data()[i] << " ";
  return arg.size() == expected.size() && (arg - expected).norm() <= tolerance;
}

}  // namespace natgrad
