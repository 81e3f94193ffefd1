#include "core/boolean/exact/walsh.h"

#include "samples.h"

namespace natgrad {
namespace {

TEST(WalshTest, TabulatesTheToyProblem) {
  // (x1, x2) = ++, -+, +-, --
  EXPECT_THAT(ToyValues(), testing::ElementsAre(6, -2, -4, 0));
  EXPECT_THAT(WalshCoefficients({6, -2, -4, 0}), testing::ElementsAre(0, 1, 2, 3));
}

TEST(WalshTest, AgreesWithEvaluationAndGivesTheCoefficientsBack) {
  Random random(1);
  const Polynomial polynomial = RandomPolynomial(9, 60, 0, 7, random);
  const std::vector<double> values = Unwrap(Tabulate(polynomial, 9));
  for (uint32_t state = 0; state < values.size(); ++state) {
    EXPECT_NEAR(values[state], Evaluate(polynomial, SpinsOfState(state, 9)), 1e-12);
  }
  std::vector<double> left_over = WalshCoefficients(values);
  for (const Term& term : polynomial) left_over[MaskOf(term.monomial)] -= term.coefficient;
  EXPECT_THAT(left_over, testing::Each(testing::DoubleNear(0, 1e-12)));
}

TEST(WalshTest, ListsFactorsByMask) {
  EXPECT_EQ(FactorsOf({3, 70}), (std::vector<Monomial>{{}, {3}, {70}, {3, 70}}));
}

TEST(WalshTest, RefusesTooManySpins) {
  EXPECT_THAT(Tabulate(Toy(), 21), IsError(absl::StatusCode::kInvalidArgument, "is 20"));
}

}  // namespace
}  // namespace natgrad
