// Single steps, against the formula.
#include "core/boolean/sngd/descent.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "tests/core/boolean/sngd/objectives.h"
#include "tests/core/boolean/spin_samples.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

// From the uniform distribution, with a result at every point.
SngdState FirstStep(const Polynomial& objective, int size, const Options& options) {
  OptionReader reader(options);
  const SngdSettings settings = Unwrap(SngdSettings::Read({SpaceOf(Spins{size})}, reader));
  EXPECT_THAT(reader.Finish(), IsOk());
  RecentResults results;
  for (const SpinVector& spins : AllSpins(size)) results.Add(spins, {Evaluate(objective, spins)});
  WorkMeter meter;
  return SngdState::Start(SpinVector(size)).Next(settings, results, Random(1), meter);
}

void ExpectTheta(const SngdState& state, const Polynomial& expected) {
  ASSERT_EQ(SupportOf(state.theta), SupportOf(expected));
  for (size_t i = 0; i < expected.size(); ++i) {
    EXPECT_NEAR(state.theta[i].coefficient, expected[i].coefficient, 1e-8) << i;
  }
}

Options ToyOptions(Options options) {
  options.insert({{"monomials", NamesOf(SupportOf(ToyProblem()))},
                  {"learning_rate", {0.5}},
                  {"values", Text("raw")}});
  return options;
}

// The toy problem's values have the variance 14.
TEST(SngdStepTest, MovesAgainstTheGradientOfStandardizedValues) {
  const double length = 0.5 / std::sqrt(14);
  ExpectTheta(FirstStep(ToyProblem(), 2, ToyOptions({{"ridge", {0.0}}})),
              Scaled(ToyProblem(), -length));
  ExpectTheta(FirstStep(ToyProblem(), 2, ToyOptions({{"ridge", {3.0}}})),
              Scaled(ToyProblem(), -length / 4));
  ExpectTheta(FirstStep(ToyProblem(), 2, ToyOptions({{"gradient", Text("vanilla")}})),
              Scaled(ToyProblem(), -length));
}

// Its ranks at ++, +-, -+ and -- are in proportion to 3, -3, -1 and 1, which is x2 + 2 x1 x2.
TEST(SngdStepTest, RanksReplaceValues) {
  const double length = 0.5 / std::sqrt(5);
  ExpectTheta(FirstStep(ToyProblem(), 2, ToyOptions({{"ridge", {0.0}}, {"values", Text("ranks")}})),
              {{{0}, 0}, {{1}, -length}, {{0, 1}, -2 * length}});
}

// The better half is +- and -+, where x1 = -x2 is the target's negative and x1 x2 is constant.
TEST(SngdStepTest, TruncationLeavesOutTheWorseResultsAndTheVanillaGradientIgnoresCorrelation) {
  ExpectTheta(FirstStep(ToyProblem(), 2, ToyOptions({{"ridge", {0.5}}, {"selection", {0.5}}})),
              {{{0}, 0.2}, {{1}, -0.2}, {{0, 1}, 0}});
  ExpectTheta(
      FirstStep(ToyProblem(), 2, ToyOptions({{"gradient", Text("vanilla")}, {"selection", {0.5}}})),
      {{{0}, 0.5}, {{1}, -0.5}, {{0, 1}, 0}});
}

TEST(SngdStepTest, TheTrustRegionBoundsTheDivergence) {
  const auto divergence = [](const Options& options) {
    double sum = 0;
    for (const auto& [spins, p] : SpinProbabilities(FirstStep(ToyProblem(), 2, options).theta, 2)) {
      sum += p * std::log(4 * p);
    }
    return sum;
  };
  EXPECT_NEAR(divergence({{"max_kl", {0.01}}}), 0.01, 2e-4);
  EXPECT_NEAR(divergence({{"max_kl", {0.01}}, {"learning_rate", {9.0}}}), 0.01, 2e-4);
  EXPECT_EQ(divergence({{"max_kl", {0.01}}, {"learning_rate", {0.01}}}),
            divergence({{"learning_rate", {0.01}}}));
  // A field's Fisher metric is estimated from samples.
  EXPECT_NEAR(divergence(ToyOptions({{"max_kl", {0.01}}})), 0.01, 0.004);
}

TEST(SngdStepTest, SelectionFindsTheTermsAndEachModelTakesItsStatisticsFromThem) {
  const Polynomial objective = {{{3}, 1}, {{0, 1}, -2}, {{0, 1, 3}, 0.5}, {{2, 4, 5}, 1.5}};
  const auto statistics = [&](const Options& options) {
    return SupportOf(FirstStep(objective, 8, options).theta);
  };
  using testing::UnorderedElementsAreArray;
  EXPECT_THAT(statistics({{"model", Text("learned")}}),
              UnorderedElementsAreArray(SupportOf(objective)));
  EXPECT_EQ(statistics({{"model", Text("learned")}, {"max_order", {2.0}}}),
            (std::vector<Monomial>{{0, 1}, {3}}));
  EXPECT_EQ(statistics({{"model", Text("learned")}, {"hierarchical", {true}}}).size(), 14U);
  EXPECT_EQ(statistics({{"model", Text("transformed")}}),
            (std::vector<Monomial>{{0, 1}, {2, 4, 5}, {3}, {0}, {2}, {4}, {6}, {7}}));
}

TEST(SngdStepTest, ThePoolHoldsTheLatestOrTheBestPoints) {
  EXPECT_THAT(FirstStep(ToyProblem(), 2, ToyOptions({})).pool, testing::IsEmpty());
  EXPECT_EQ(FirstStep(ToyProblem(), 2, ToyOptions({{"pool", Text("latest")}})).pool, AllSpins(2));
  EXPECT_EQ(
      FirstStep(ToyProblem(), 2, ToyOptions({{"pool", Text("best")}, {"population", {4.0}}})).pool,
      (std::vector<SpinVector>{{1, -1}, {-1, 1}}));
}

}  // namespace
}  // namespace natgrad
