// A large fleet in many dimensions, whose samples are packed.
#include <gtest/gtest.h>

#include <algorithm>

#include "core/gaussian/gaussian.h"
#include "core/support/archive.h"
#include "tests/core/driver.h"

namespace natgrad {
namespace {

TEST(PackedSampleTest, KeepsItsFormsAndItsPositionWhenTheDistributionMoves) {
  Gaussian gaussian(Eigen::VectorXd::Constant(3, 100), 0.01);
  gaussian.covariance().Add(1e6, Eigen::VectorXd::Ones(3));
  gaussian.Refactor();
  Random random(1);
  Sample full = gaussian.Draw(random, 1);
  Sample packed = full;
  gaussian.Pack(packed);
  const auto expect_alike = [&] {
    EXPECT_LT((packed.whitened() - full.whitened()).norm(), 1e-3);
    EXPECT_LT((packed.step() - full.step()).norm(), 1e-4);
    EXPECT_LT((packed.position() - full.position()).norm(), 1e-6);
  };
  expect_alike();
  gaussian.Move(Eigen::VectorXd{{50, 0, 0}});
  expect_alike();
  EXPECT_TRUE(gaussian.Locate(full, 3));
  EXPECT_TRUE(gaussian.Locate(packed, 3));
  expect_alike();
}

TEST(PackedSampleTest, AFleetLearnsAndResumesInLessMemoryThanItsPoints) {
  constexpr int kSize = 5000;
  constexpr int kFleet = 500;
  const Objective walled_slope = [](const Point& x) {
    Outcome outcome{.constraints = {x[0]}, .gradient = std::vector<double>(kSize, 1)};
    for (const double element : x) outcome.value += element;
    return outcome;
  };
  const auto last_point = [&](bool resume) {
    Driver driver("auto", {.space = SpaceOf(Vector{kSize, {-4}, {4}})}, walled_slope);
    for (int total = kFleet; total <= 2000; total += 300) {
      driver.Advance(total, kFleet);
      EXPECT_LT(Archive::Size(driver.optimizer()), 1.5 * kFleet * kSize * sizeof(double));
      if (resume) driver.Resume();
    }
    // The values of the first points have a standard deviation of about 140.
    EXPECT_LT(walled_slope(driver.optimizer().Describe().center.value()).value, -300);
    return driver.points().back();
  };
  EXPECT_TRUE(last_point(/*resume=*/true) == last_point(/*resume=*/false));
}

}  // namespace
}  // namespace natgrad
