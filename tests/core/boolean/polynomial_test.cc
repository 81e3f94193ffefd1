#include "core/boolean/polynomial.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace natgrad {
namespace {

TEST(PolynomialTest, TakesItsValueAtEachPoint) {
  const Polynomial toy = {{{0}, 1}, {{1}, 2}, {{0, 1}, 3}};
  EXPECT_EQ(Evaluate(toy, SpinVector{1, 1}), 6);
  EXPECT_EQ(Evaluate(toy, SpinVector{1, -1}), -4);
  EXPECT_EQ(Evaluate(toy, SpinVector{-1, 1}), -2);
  EXPECT_EQ(Evaluate(toy, SpinVector{-1, -1}), 0);
  EXPECT_EQ(Evaluate(Scaled(toy, -0.5), SpinVector{1, -1}), 2);
  EXPECT_EQ(Evaluate(Polynomial{{{}, 7}}, SpinVector{-1}), 7);
}

TEST(PolynomialTest, ASpinInBothFactorsCancels) {
  EXPECT_EQ(Multiply({0, 2, 5}, {1, 2}), (Monomial{0, 1, 5}));
  EXPECT_EQ(Multiply({3, 4}, {3, 4}), Monomial());
  EXPECT_EQ(Multiply({}, {4}), Monomial{4});
}

TEST(PolynomialTest, MonomialsSortByOrderAndThenBySpins) {
  std::vector<Monomial> monomials = {{1, 2}, {9}, {0, 1, 2}, {0, 3}, {}};
  std::ranges::sort(monomials, MonomialBefore);
  EXPECT_EQ(monomials, (std::vector<Monomial>{{}, {9}, {0, 3}, {1, 2}, {0, 1, 2}}));
}

TEST(PolynomialTest, SimplifyingMergesTermsAndDropsThoseThatCancel) {
  const Polynomial simple =
      Simplified({{{0, 1}, 2}, {{2}, 1}, {{}, 4}, {{0, 1}, 0.5}, {{2}, -1}, {{1}, 0}, {{3}, -1}});
  EXPECT_EQ(simple, (Polynomial{{{}, 4}, {{3}, -1}, {{0, 1}, 2.5}}));
  EXPECT_EQ(SupportOf(simple), (std::vector<Monomial>{{}, {3}, {0, 1}}));
}

}  // namespace
}  // namespace natgrad
