#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "core/boolean/gibbs_sampler.h"
#include "core/boolean/sngd/independence_model.h"
#include "core/boolean/sngd/markov_field.h"
#include "core/boolean/sngd/spin_transform.h"
#include "tests/core/boolean/sngd/objectives.h"
#include "tests/core/boolean/spin_samples.h"

namespace natgrad {
namespace {

double ExactMean(const Polynomial& theta, int size, const Polynomial& function, int power = 1) {
  double mean = 0;
  for (const auto& [spins, probability] : SpinProbabilities(theta, size)) {
    mean += probability * std::pow(Evaluate(function, spins), power);
  }
  return mean;
}

double ExactVariance(const Polynomial& theta, int size, const Polynomial& function) {
  return ExactMean(theta, size, function, 2) - std::pow(ExactMean(theta, size, function), 2);
}

TEST(IndependenceModelTest, IsExactOnSpinsAndOnTransformedSpins) {
  const std::vector<Polynomial> thetas = {
      {{{0}, 0.3}, {{1}, -0.2}, {{2}, 1}, {{3}, 0.6}},
      {{{1, 2}, 0.3}, {{0, 1}, -0.9}, {{0, 2, 3}, 0.5}, {{2}, -0.4}}};
  Random random(1);
  WorkMeter meter;
  for (const Polynomial& theta : thetas) {
    IndependenceModel model(theta, 4);
    ExpectFrequencies(theta, 4, [&] { return model.Sample({}, random); });
    for (int spin = 0; spin < 4; ++spin) {
      EXPECT_NEAR(model.Means()[spin], ExactMean(theta, 4, {{{spin}, 1}}), 1e-12);
    }
    Polynomial direction = theta;
    for (Term& term : direction) term.coefficient = random.Normal();
    EXPECT_NEAR(model.Variance(direction, {}, random, meter), ExactVariance(theta, 4, direction),
                1e-12);
    const auto exponent = [&](const SpinVector& spins) { return Evaluate(theta, spins); };
    EXPECT_EQ(model.Mode(random, meter), std::ranges::max(AllSpins(4), {}, exponent));
  }
}

TEST(MarkovFieldTest, SamplesTheModelUnderEveryCoolingScheme) {
  using enum Cooling::Scheme;
  const Polynomial theta = {{{0}, 0.4}, {{0, 1}, 0.5}, {{1, 2}, -0.6}, {{0, 2}, 0.5}};
  Random random(2);
  for (const Cooling::Scheme scheme : {kGeometric, kLinear, kInverseLinear}) {
    MarkovField field(theta, 3, {scheme, 1.2, 30}, /*thorough=*/false);
    ExpectFrequencies(theta, 3, [&] { return field.Sample({}, random); });
  }
  MarkovField field(theta, 3, {}, /*thorough=*/false);
  ExpectFrequencies(theta, 3, [&] { return field.Sample({}, random); });

  const Polynomial direction = {{{0}, 1}, {{1, 2}, 2}};
  WorkMeter meter;
  double variance = 0;
  for (int i = 0; i < 200; ++i) variance += field.Variance(direction, {}, random, meter) / 200;
  EXPECT_NEAR(variance, ExactVariance(theta, 3, direction), 0.15);
}

TEST(MarkovFieldTest, APoolIsKeptUnlessTheChainIsHeated) {
  const Polynomial theta = {{{0, 1}, 30}};
  const std::vector<SpinVector> pool = {{-1, -1}};
  Random random(3);
  const auto count_kept = [&](const ChainSettings& settings) {
    MarkovField field(theta, 2, settings, /*thorough=*/false);
    int kept = 0;
    for (int i = 0; i < 400; ++i) kept += int{field.Sample(pool, random) == pool[0]};
    return kept;
  };
  EXPECT_EQ(count_kept({}), 400);
  EXPECT_NEAR(count_kept({.first_temperature = 100}), 200, 40);
}

TEST(SpinTransformTest, AdoptedMonomialsAreTheNewVariables) {
  constexpr int kSize = 70;
  Random random(4);
  SpinTransform transform(kSize);
  std::map<int, Monomial> adopted;
  for (int attempt = 0; attempt < 1000; ++attempt) {
    Monomial monomial;
    for (int i = 0; i < 3; ++i) {
      monomial = Multiply(monomial, {static_cast<int>(random.Below(kSize))});
    }
    if (const std::optional<int> y = transform.Adopt(monomial)) {
      ASSERT_TRUE(adopted.emplace(*y, monomial).second);
    }
  }
  ASSERT_EQ(adopted.size(), kSize);
  for (int trial = 0; trial < 20; ++trial) {
    const SpinVector y = UniformSpins(kSize, random);
    const SpinVector x = transform.Invert(y);
    for (const auto& [i, monomial] : adopted) ASSERT_EQ(Evaluate(monomial, x), y[i]);
  }
}

TEST(SpinTransformTest, TheBasisSkipsProductsOfStrongerTerms) {
  EXPECT_EQ(StrongestBasis(ToyProblem(), 2), (std::vector<Monomial>{{0, 1}, {1}}));
  EXPECT_EQ(StrongestBasis({{{0, 1}, 1}, {{1, 2}, -3}, {{0, 2}, 2}}, 4),
            (std::vector<Monomial>{{1, 2}, {0, 2}, {0}, {3}}));
}

}  // namespace
}  // namespace natgrad
