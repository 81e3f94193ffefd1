// What the designs "sobol" and "latin-hypercube" have in common, and what sets each apart.
#include <gmock/gmock.h>

#include <numbers>

#include "core/registry.h"
#include "core/space/formulas/conditions.h"
#include "core/space/formulas/rules.h"
#include "tests/core/design/designs.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

using testing::Each;

Space UnitBox(int dimension) { return SpaceOf(Vector{dimension, {0}, {1}}); }

// The squared L2 star discrepancy, by Warnock's formula.
double SquaredDiscrepancy(const std::vector<Point>& points) {
  const auto count = static_cast<double>(points.size());
  double sum = std::pow(3, -static_cast<double>(points[0].size()));
  for (const Point& one : points) {
    double alone = 2 / count;
    for (const double x : one) alone *= (1 - x * x) / 2;
    sum -= alone;
    for (const Point& other : points) {
      double pair = 1 / (count * count);
      for (size_t i = 0; i < one.size(); ++i) pair *= 1 - std::max(one[i], other[i]);
      sum += pair;
    }
  }
  return sum;
}

double LeastDistance(const std::vector<Point>& points) {
  double least = kInfinity;
  for (size_t i = 0; i < points.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      double sum = 0;
      for (size_t k = 0; k < points[i].size(); ++k) sum += std::pow(points[i][k] - points[j][k], 2);
      least = std::min(least, sum);
    }
  }
  return std::sqrt(least);
}

class SpaceFilling : public testing::TestWithParam<std::string> {
 protected:
  static std::vector<Point> Points(const Space& space, int count) {
    return DesignPoints(GetParam(), {space}, count);
  }
};

INSTANTIATE_TEST_SUITE_P(Designs, SpaceFilling, testing::Values("sobol", "latin-hypercube"));

TEST_P(SpaceFilling, FillsEveryStratumOnEveryScale) {
  std::vector<Point> points =
      Points(Unwrap(Space::Create({{"plain", Real{-3, 5}},
                                   {"log", Real{1, 1e4, true}},
                                   {"whole", Integer{0, 63}},
                                   {"free", Vector{1}},
                                   {"angle", Curved{Curved::Kind::kTorus, 1}},
                                   {"option", Choice{4}}})),
             64);
  std::vector<int> uses(4);
  for (Point& x : points) {
    ++uses[static_cast<int>(x[5])];
    x = {(x[0] + 3) / 8, std::log10(x[1]) / 4, x[2] / 64, std::erfc(-x[3] / std::sqrt(2)) / 2,
         x[4] / (2 * std::numbers::pi) + 0.5};
  }
  EXPECT_TRUE(IsLatin(points));
  EXPECT_THAT(uses, Each(16));
}

TEST_P(SpaceFilling, HasLessDiscrepancyThanRandomPoints) {
  for (const int count : {128, 600}) {
    const double of_random_points = (std::pow(2, -3) - std::pow(3, -3)) / count;
    EXPECT_LT(SquaredDiscrepancy(Points(UnitBox(3), count)), of_random_points / 4) << count;
  }
}

// On the simplex, a share exceeds t with the probability (1 - t)^(n - 1). Random points would miss
// these counts by 15 on average.
TEST_P(SpaceFilling, IsEvenOnASimplex) {
  const std::vector<Point> points = Points(SpaceOf(Mixture{3}), 1024);
  for (int share = 0; share < 3; ++share) {
    EXPECT_NEAR(std::ranges::count_if(points, [&](const Point& x) { return x[share] > 0.5; }), 256,
                7);
  }
}

TEST_P(SpaceFilling, IsEvenWithinARule) {
  const std::vector<Point> points =
      Points(Unwrap(Space::Create({{"x", Vector{2, {0}, {1}}}}, {.rules = {"sum(x) <= 1"}})), 1024);
  EXPECT_NEAR(std::ranges::count_if(points, [](const Point& x) { return x[0] + x[1] <= 0.5; }), 256,
              10);
}

TEST_P(SpaceFilling, KeepsRulesHoweverLittleTheyAllow) {
  const Parameter cube = {"x", Vector{6, {0}, {1}}};
  for (const Space& space :
       {Unwrap(Space::Create({cube}, {.rules = {"sum(x) <= 0.3"}})),
        Unwrap(Space::Create({cube}, {.rules = {"x[0] == 2 * x[1]"}})),
        Unwrap(Space::Create({{"x", Bits{40}}}, {.rules = {"sum(x) == 3"}})),
        SpaceOf(Mixture{5, {}, {0.21}}), SpaceOf(Mixture{4, {0.2, 0, 0, 0}, {0.2, 0.01, 1, 1}}),
        Unwrap(Space::Create({cube, {"y", Mixture{3}, {}, "x[0] > 0.5"}}))}) {
    const std::vector<Point> points = Points(space, 40);
    EXPECT_EQ(std::set(points.begin(), points.end()).size(), 40U);
    for (const Point& point : points) {
      Point canonical = point;
      space.conditions().Canonicalize(canonical);
      ASSERT_TRUE(space.rules().Hold(point) && canonical == point);
    }
  }
}

TEST_P(SpaceFilling, AWithdrawnPointLeavesNoHole) {
  Driver driver = StartDesign(GetParam(), {UnitBox(3)}, 16);
  driver.Advance(5, 5);
  driver.Withdraw();
  driver.Resume();
  driver.optimizer().SetBudget(17);
  driver.Run(17, 5);
  const std::set distinct(driver.points().begin(), driver.points().end());
  EXPECT_EQ(distinct.size(), 16U);
  EXPECT_TRUE(IsLatin({distinct.begin(), distinct.end()}));
}

TEST_P(SpaceFilling, AForkContinuesTheDesign) {
  std::vector<Point> points = Points(UnitBox(3), 64);
  Driver fork = StartDesign(GetParam(), {UnitBox(3)}, 64);
  for (const Point& point : points) fork.Import(point);
  fork.Run(64);
  points.insert(points.end(), fork.points().begin(), fork.points().end());
  EXPECT_TRUE(IsLatin(points));
}

TEST_P(SpaceFilling, RefusesTooManyVariables) {
  EXPECT_THAT(MakeOptimizer(GetParam(), {UnitBox(3668)}), IsFieldError("algorithm", "most 3667"));
  EXPECT_TRUE(IsLatin(Points(UnitBox(3667), 4)));
}

TEST(SobolTest, EveryDyadicRectangleHoldsOnePoint) {
  for (const uint64_t seed : {0, 1, 2}) {
    const std::vector<Point> points = DesignPoints("sobol", {UnitBox(2), seed}, 256);
    for (int columns = 1; columns <= 256; columns *= 2) {
      const int rows = 256 / columns;
      std::set<std::pair<int, int>> cells;
      for (const Point& x : points) cells.emplace(x[0] * columns, x[1] * rows);
      EXPECT_EQ(cells.size(), 256U);
    }
  }
}

TEST(LatinHypercubeTest, StaysLatinWhenTheBudgetIsMultiplied) {
  Driver driver = StartDesign("latin-hypercube", {UnitBox(4)});
  for (const int budget : {7, 21, 42, 840}) {
    driver.optimizer().SetBudget(budget);
    driver.Run(budget);
    EXPECT_TRUE(IsLatin(driver.points())) << budget;
    driver.Resume();
  }
}

TEST(LatinHypercubeTest, GoesOnWhenTheBudgetRisesByOneManyTimes) {
  Driver driver = StartDesign("latin-hypercube", {UnitBox(2)});
  for (int budget = 1; budget <= 70; ++budget) {
    driver.optimizer().SetBudget(budget);
    driver.Run(budget);
  }
  EXPECT_EQ(ValuesOnAxis(driver.points(), 0).size(), 70U);
}

TEST(LatinHypercubeTest, LeavesTheFirstGuessItsShareOfTheBudget) {
  const std::vector<Point> points =
      DesignPoints("latin-hypercube", {SpaceOf(Vector{3, {0}, {1}}, {0.5})}, 11);
  EXPECT_TRUE(IsLatin({points.begin() + 1, points.end()}));
}

TEST(LatinHypercubeTest, EndsAfterAChosenSize) {
  Driver driver =
      StartDesign("latin-hypercube", {.space = UnitBox(3), .options = {{"size", {9.0}}}});
  driver.Run(100, 4);
  EXPECT_EQ(driver.points().size(), 9U);
  EXPECT_TRUE(IsLatin(driver.points()));
  EXPECT_TRUE(driver.optimizer().Converged());
}

TEST(LatinHypercubeTest, IsSpreadWiderThanTheBestOfManyPlainOnes) {
  constexpr int kCount = 30;
  Random random(1);
  double widest = 0;
  for (int round = 0; round < 200; ++round) {
    std::vector<Point> plain(kCount);
    for (int axis = 0; axis < 4; ++axis) {
      random.Shuffle(plain);
      for (int i = 0; i < kCount; ++i) plain[i].push_back((i + random.Uniform()) / kCount);
    }
    widest = std::max(widest, LeastDistance(plain));
  }
  EXPECT_GT(LeastDistance(DesignPoints("latin-hypercube", {UnitBox(4)}, kCount)), 1.3 * widest);
}

}  // namespace
}  // namespace natgrad
