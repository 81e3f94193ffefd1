#include "core/local/planning/front/open_region.h"

#include <gmock/gmock.h>

#include <climits>
#include <cmath>
#include <numbers>

#include "core/pareto/hypervolume.h"
#include "core/problem.h"
#include "core/support/random.h"

namespace natgrad {
namespace {

// On a coarse grid, so that many values tie, and some lie beyond the reference point.
std::vector<Values> GridVectors(int count, int objectives, Random& random) {
  std::vector<Values> vectors(count, Values(objectives));
  for (Values& vector : vectors) {
    for (double& value : vector) value = static_cast<double>(random.Below(12)) / 10;
  }
  return vectors;
}

Eigen::VectorXd RandomVector(int size, double least, double greatest, Random& random) {
  Eigen::VectorXd vector(size);
  for (double& value : vector) value = random.Uniform(least, greatest);
  return vector;
}

TEST(OpenRegionTest, ACertainResultGainsItsExactHypervolume) {
  Random random(1);
  for (int objectives = 2; objectives <= kMaxObjectives; ++objectives) {
    const Values reference(objectives, 1);
    const std::vector<Values> members = GridVectors(25, objectives, random);
    const OpenRegion region(members, Values(objectives, -kInfinity), reference, INT_MAX);
    for (int draw = 0; draw < 20; ++draw) {
      const Eigen::VectorXd means = RandomVector(objectives, -0.2, 0.6, random);
      const auto gain = region.ExpectedGain(means, Eigen::VectorXd::Constant(objectives, 1e-9));
      EXPECT_NEAR(std::exp(gain.value),
                  HypervolumeGain(members, Values(means.begin(), means.end()), reference), 1e-7);
    }
  }
}

TEST(OpenRegionTest, AnEmptyFrontGivesTheProductOfExpectedImprovements) {
  const OpenRegion region({}, {-kInfinity, -kInfinity}, {0, 0}, INT_MAX);
  const auto gain = region.ExpectedGain(Eigen::Vector2d(0, 0), Eigen::Vector2d(2, 3));
  EXPECT_NEAR(std::exp(gain.value), 2 * 3 / (2 * std::numbers::pi), 1e-3);
}

TEST(OpenRegionTest, NothingIsGainedBelowAFloor) {
  const std::vector<Values> members = {{0, 0.5}};
  const OpenRegion region(members, {0, -kInfinity}, {1, 1}, INT_MAX);
  const auto gain = region.ExpectedGain(Eigen::Vector2d(-3, 0.25), Eigen::Vector2d(1e-9, 1e-9));
  EXPECT_NEAR(std::exp(gain.value), 0.25, 1e-7);
}

TEST(OpenRegionTest, ItsDerivativesMatchDifferencesAlsoFarBehindTheFront) {
  Random random(2);
  const OpenRegion region(GridVectors(15, 3, random), {-0.1, -kInfinity, -1}, {1, 1, 1}, INT_MAX);
  for (const double shift : {0.0, 0.5, 30.0}) {
    const Eigen::VectorXd means = RandomVector(3, shift, shift + 0.4, random);
    const Eigen::VectorXd deviations = RandomVector(3, 0.05, 0.2, random);
    const auto gain = region.ExpectedGain(means, deviations);
    for (int j = 0; j < 3; ++j) {
      const Eigen::VectorXd step = 1e-6 * Eigen::VectorXd::Unit(3, j);
      const auto slope = [&](const Eigen::VectorXd& of_means,
                             const Eigen::VectorXd& of_deviations) {
        return (region.ExpectedGain(means + of_means, deviations + of_deviations).value -
                region.ExpectedGain(means - of_means, deviations - of_deviations).value) /
               2e-6;
      };
      EXPECT_LT(gain.by_means[j], 0);
      EXPECT_NEAR(gain.by_means[j], slope(step, 0 * step), 1e-4);
      EXPECT_NEAR(gain.by_deviations[j], slope(0 * step, step), 1e-4);
    }
  }
}

TEST(OpenRegionTest, IgnoresTheLastMembersOnceItHasEnoughBoxes) {
  std::vector<Values> members(10);
  for (int i = 0; i < 10; ++i) members[i] = {0.1 * i, 0.9 - 0.1 * i};
  EXPECT_EQ(OpenRegion(members, {0, 0}, {1, 1}, 5).member_count(), 4);
}

}  // namespace
}  // namespace natgrad
