#include "core/space/mixture.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "absl/strings/str_format.h"
#include "core/space/formulas/rules.h"
#include "core/support/random.h"
#include "tests/core/driver.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::Pair;

std::vector<std::pair<double, double>> ShareBounds(const Mixture& mixture) {
  const Space space = SpaceOf(mixture);
  std::vector<std::pair<double, double>> bounds;
  for (const Variable& share : space.variables()) bounds.emplace_back(share.lower(), share.upper());
  return bounds;
}

TEST(MixtureTest, TightensBoundsInDecimal) {
  EXPECT_THAT(ShareBounds({3}), Each(Pair(0, 1)));
  EXPECT_THAT(ShareBounds({3, {0.1, 0.2, 0}}),
              ElementsAre(Pair(0.1, 0.8), Pair(0.2, 0.9), Pair(0, 0.7)));
  EXPECT_THAT(ShareBounds({3, {}, {0.4}}), Each(Pair(0.2, 0.4)));
}

TEST(MixtureTest, BoundsThatSumToOneFixEveryShare) {
  for (const Mixture& mixture :
       {Mixture{3, {1.0 / 3}}, Mixture{10, {}, {0.1}}, Mixture{3, {0.1, 0.2, 0.7}}}) {
    const Space space = SpaceOf(mixture);
    Random random(1);
    EXPECT_EQ(space.PointCount(), 1);
    EXPECT_TRUE(space.rules().Hold(space.Sample(random)));
  }
}

TEST(MixtureTest, RefusesBadDeclarations) {
  const auto create = [](const Mixture& mixture, std::vector<double> initial = {}) {
    return Space::Create({{"blend", mixture, std::move(initial)}});
  };
  EXPECT_THAT(create({1}), IsFieldError("parameters[0].mixture.size", "from 2 to 1000"));
  EXPECT_THAT(create({3, {0.4}}), IsFieldError("parameters[0].mixture.lower", "sum to 1.2,"));
  EXPECT_THAT(create({3, {}, {0.3}}), IsFieldError("parameters[0].mixture.upper", "sum to 0.9,"));
  EXPECT_THAT(create({3, {0, 0}}), IsFieldError("parameters[0].mixture.lower", "needs 3"));
  EXPECT_THAT(create({2, {}, {1, 60}}), IsFieldError("parameters[0].mixture.upper[1]", "0 to 1"));
  EXPECT_THAT(create({2, {NAN}}), IsFieldError("parameters[0].mixture.lower", "0 to 1"));
  EXPECT_THAT(create({3}, {0.5}), IsFieldError("parameters[0].initial", "sum to 1.5"));
  EXPECT_THAT(create({3}, {0.5, 0.5}), IsFieldError("parameters[0].initial", "needs 3"));
}

TEST(MixtureTest, AdmitsTypedSharesAndKeepsTheirZeros) {
  const Space space = SpaceOf(Mixture{4});
  const auto admit = [&](const std::vector<double>& shares) { return space.Admit(0, shares); };
  const auto third = DoubleNear(1.0 / 3, 1e-15);
  EXPECT_THAT(Unwrap(admit({0.33333, 0, 0.33333, 0.33333})), ElementsAre(third, 0, third, third));
  EXPECT_THAT(Unwrap(admit({0.1, 0.2, 0.3, 0.4})), ElementsAre(0.1, 0.2, 0.3, 0.4));
  EXPECT_THAT(Unwrap(admit({1.0F / 3, 0, 1.0F / 3, 1.0F / 3})),
              ElementsAre(third, 0, third, third));
  EXPECT_FALSE(admit({0.3333301, 0, 0.3333301, 0.3333301}).ok());
  EXPECT_FALSE(SpaceOf(Mixture{2, {0, 0}, {0.5, 1}}).Admit(0, Point{0.50005, 0.49995}).ok());
  EXPECT_THAT(Unwrap(SpaceOf(Mixture{3, {0.2, 0, 0}}).Admit(0, Point(3, 0.33333))),
              ElementsAre(third, third, third));
  for (const std::vector<double>& bad : std::vector<std::vector<double>>{
           {0.33, 0.33, 0.33, 0}, {1.2, -0.2, 0, 0}, {NAN, 1, 0, 0}, {INFINITY, 0, 0, 0}, {1}}) {
    EXPECT_FALSE(admit(bad).ok()) << testing::PrintToString(bad);
  }
  EXPECT_THAT(*SpaceOf(Mixture{3}, {0.33333}).variable(2).initial(), third);
}

TEST(MixtureTest, AdmittedSharesKeepTheirBoundsAndTheirSum) {
  Random random(5);
  for (int round = 0; round < 300; ++round) {
    std::vector<double> shares(2 + random.Below(8));
    for (double& share : shares) share = random.Uniform(0.01, 1);
    const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
    Mixture mixture{static_cast<int>(shares.size())};
    for (double& share : shares) {
      share /= sum;
      mixture.lower.push_back(random.Below(3) == 0 ? share : 0);
      mixture.upper.push_back(random.Below(3) == 0 ? share : 1);
      share = std::stod(absl::StrFormat("%.6g", share));
    }
    const Space space = SpaceOf(mixture);
    const Point admitted = Unwrap(space.Admit(0, shares));
    ASSERT_TRUE(space.Contains(admitted) && space.rules().Hold(admitted)) << round;
    ASSERT_EQ(Unwrap(space.Admit(0, admitted)), admitted);
  }
}

}  // namespace
}  // namespace natgrad
