#include "core/boolean/gibbs_sampler.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "tests/core/boolean/spin_samples.h"

namespace natgrad {
namespace {

// Frustrated, with a constant and terms of up to four spins.
Polynomial TangledExponent() {
  return {{{}, 3},       {{0}, 0.3},     {{3}, -0.6},       {{0, 1}, 0.8},
          {{1, 2}, 0.5}, {{0, 2}, -0.7}, {{1, 2, 3}, -0.4}, {{0, 1, 2, 3}, 0.25}};
}

// The derivative of the exponent by one spin.
double LocalField(const Polynomial& exponent, SpinVector spins, int spin) {
  spins[spin] = 1;
  const double up = Evaluate(exponent, spins);
  spins[spin] = -1;
  return (up - Evaluate(exponent, spins)) / 2;
}

TEST(CoolingTest, EachSchemeHasItsOwnMeanHalfway) {
  using enum Cooling::Scheme;
  for (const auto& [scheme, halfway] :
       {std::pair(kLinear, 5.0), std::pair(kGeometric, 4.0), std::pair(kInverseLinear, 3.2)}) {
    const Cooling cooling{8, 2, scheme};
    EXPECT_DOUBLE_EQ(cooling.Temperature(0), 8);
    EXPECT_DOUBLE_EQ(cooling.Temperature(0.5), halfway);
    EXPECT_DOUBLE_EQ(cooling.Temperature(1), 2);
  }
}

TEST(GibbsSamplerTest, ASpinFollowsItsLocalField) {
  GibbsSampler sampler({{{0}, 0.2}, {{0, 1}, -0.5}}, 2);
  Random random(7);
  constexpr int kDraws = 100'000;
  int ups = 0;
  for (int draw = 0; draw < kDraws; ++draw) {
    sampler.set_state({-1, -1});
    sampler.Sweep(1, random);
    ups += int{sampler.state()[0] > 0};
  }
  // The first spin's field is 0.7. The tolerance is four standard deviations.
  EXPECT_NEAR(1.0 * ups / kDraws, 1 / (1 + std::exp(-2 * 0.7)), 0.005);
  EXPECT_DOUBLE_EQ(sampler.typical_field(), std::sqrt((0.04 + 2 * 0.25) / 2));
}

TEST(GibbsSamplerTest, KeptFieldsEqualRecomputedOnes) {
  const Polynomial exponent = TangledExponent();
  GibbsSampler sampler(exponent, 4);
  Random random(1);
  for (int sweep = 0; sweep < 2000; ++sweep) {
    sampler.Sweep(2, random);
    ASSERT_NEAR(sampler.value(), Evaluate(exponent, sampler.state()), 1e-10);

    // A frozen sweep aligns each spin with its kept field, and updates the value by that field.
    SpinVector aligned = sampler.state();
    for (int spin = 0; spin < 4; ++spin) {
      aligned[spin] = LocalField(exponent, aligned, spin) > 0 ? 1 : -1;
    }
    GibbsSampler frozen = sampler;
    frozen.Sweep(1e-9, random);
    ASSERT_EQ(frozen.state(), aligned);
    ASSERT_NEAR(frozen.value(), Evaluate(exponent, aligned), 1e-10);
  }
}

TEST(GibbsSamplerTest, FrequenciesMatchTheProbabilitiesAtTheLastTemperature) {
  GibbsSampler sampler(TangledExponent(), 4);
  Random random(2);
  for (const double last : {0.8, 1.0, 3.0}) {
    ExpectFrequencies(Scaled(TangledExponent(), 1 / last), 4,
                      [&] { return sampler.Sample({1.2 * last, last}, 60, {}, random); });
  }
}

TEST(GibbsSamplerTest, OneSweepSamplesALinearExponentExactly) {
  const Polynomial exponent = {{{0}, 1.5}, {{1}, -0.4}, {{2}, 0.1}};
  GibbsSampler sampler(exponent, 3);
  Random random(3);
  const std::vector<SpinVector> pool = {{1, 1, -1}};
  ExpectFrequencies(exponent, 3, [&] { return sampler.Sample({50, 1}, 1, pool, random); });
}

// A cold ferromagnet stays in the well where it starts, and the field makes one well far deeper.
TEST(GibbsSamplerTest, AColdChainKeepsItsStartAndACooledOneForgetsIt) {
  GibbsSampler sampler({{{0, 1}, 20}, {{1, 2}, 20}, {{0, 2}, 20}, {{0}, 15}}, 3);
  Random random(4);
  const SpinVector down = {-1, -1, -1};
  const std::vector<SpinVector> pool = {down, down, down, {1, 1, 1}};
  const auto share_down = [&](const Cooling& cooling) {
    int count = 0;
    for (int i = 0; i < 1000; ++i) count += int{sampler.Sample(cooling, 200, pool, random) == down};
    return count / 1000.0;
  };
  EXPECT_NEAR(share_down({1, 1}), 0.75, 0.05);
  EXPECT_LT(share_down({40, 1}), 0.3);
}

TEST(GibbsSamplerTest, MaximizingFindsTheBestPointAndNeverLosesGround) {
  const Polynomial exponent = TangledExponent();
  const auto value = [&](const SpinVector& spins) { return Evaluate(exponent, spins); };
  const SpinVector best = std::ranges::max(AllSpins(4), {}, value);
  GibbsSampler sampler(exponent, 4);
  Random random(5);
  for (const SpinVector& start : AllSpins(4)) {
    sampler.set_state(start);
    sampler.Maximize({1, 1}, 0, random);
    EXPECT_GE(sampler.value(), value(start) - 1e-12);
    for (int spin = 0; spin < 4; ++spin) {
      EXPECT_GE(LocalField(exponent, sampler.state(), spin) * sampler.state()[spin], -1e-12);
    }
    sampler.Maximize({2, 0.5}, 100, random);
    EXPECT_EQ(sampler.state(), best);
  }
}

TEST(UniformSpinsTest, SpinsAreIndependentAcrossWords) {
  Random random(6);
  ExpectFrequencies({}, 4, [&] {
    const SpinVector spins = UniformSpins(130, random);
    return SpinVector{spins[0], spins[63], spins[64], spins[129]};
  });
}

}  // namespace
}  // namespace natgrad
