#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "core/registry.h"
#include "core/space/formulas/rules.h"
#include "tests/core/design/designs.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

Problem WithLevels(const Space& space, double levels) {
  return {.space = space, .options = {{"levels", {levels}}}};
}

// Runs the grid to its end.
std::vector<Point> WholeGrid(const Problem& problem, std::optional<int64_t> budget = {}) {
  Driver driver = StartDesign("grid", problem, budget);
  driver.Advance(2, 2);
  driver.Resume();
  driver.Run(10'000, 3);
  EXPECT_TRUE(driver.optimizer().Converged());
  EXPECT_EQ(std::set(driver.points().begin(), driver.points().end()).size(),
            driver.points().size());
  return driver.points();
}

TEST(GridTest, TriesEveryCombinationOfRoundValues) {
  const std::vector<Point> points = WholeGrid(WithLevels(
      Unwrap(Space::Create(
          {{"a", Real{-0.1, 0.2}}, {"b", Real{1e-5, 1e-2, true}}, {"n", Integer{1, 5}}})),
      4));
  EXPECT_EQ(points.size(), 4U * 4 * 5);
  EXPECT_THAT(ValuesOnAxis(points, 0), ElementsAre(-0.1, 0, 0.1, 0.2));
  EXPECT_THAT(ValuesOnAxis(points, 1), ElementsAre(1e-5, 1e-4, 1e-3, 1e-2));
}

TEST(GridTest, TakesTheFinestGridThatFitsTheBudget) {
  const Space space =
      Unwrap(Space::Create({{"a", Real{0, 1}}, {"n", Integer{0, 1e9}}, {"c", Choice{3}}}));
  EXPECT_EQ(WholeGrid({space}, 74).size(), 4U * 4 * 3);
  EXPECT_THAT(ValuesOnAxis(WholeGrid({space}, 75), 1), ElementsAre(0, 2.5e8, 5e8, 7.5e8, 1e9));
  EXPECT_EQ(WholeGrid({SpaceOf(Vector{2, {0}, {1}})}).size(), 100U);
}

TEST(GridTest, SkipsPointsThatBreakARuleAndKeepsThoseOnItsBoundary) {
  const Space space =
      Unwrap(Space::Create({{"x", Vector{2, {0}, {1}}}}, {.rules = {"sum(x) <= 0.3"}}));
  const std::vector<Point> points = WholeGrid(WithLevels(space, 11));
  EXPECT_EQ(points.size(), 10U);
  for (const Point& x : points) {
    EXPECT_TRUE(space.rules().Hold(x));
    for (const double value : x) EXPECT_NEAR(value, std::round(value * 10) / 10, 1e-6);
  }
}

TEST(GridTest, CountsOnlyTheAllowedPointsOfADiscreteSpace) {
  const Space space = Unwrap(Space::Create({{"x", Bits{40}}}, {.rules = {"sum(x) == 3"}}));
  const std::vector<Point> points = WholeGrid({space});
  EXPECT_EQ(points.size(), 9'880U);  // 40 choose 3.
  for (const Point& x : points) ASSERT_TRUE(space.rules().Hold(x));

  const Space thinned =
      Unwrap(Space::Create({{"x", Bits{40}}, {"n", Integer{0, 10}}}, {.rules = {"sum(x) == 1"}}));
  EXPECT_THAT(ValuesOnAxis(DesignPoints("grid", {thinned}, 120), 40), ElementsAre(0, 5, 10));
}

TEST(GridTest, DoesNotVaryInactiveParameters) {
  std::vector<Parameter> parameters;
  parameters.reserve(31);
  for (int i = 0; i < 30; ++i) {
    parameters.push_back({absl::StrCat("x", i), Real{0, 1}, {}, absl::StrCat("method == ", i)});
  }
  parameters.push_back({"method", Choice{31}});
  EXPECT_EQ(WholeGrid(WithLevels(Unwrap(Space::Create(parameters)), 4)).size(), 30U * 4 + 1);
}

TEST(GridTest, IsASimplexLatticeOnAMixture) {
  EXPECT_THAT(WholeGrid(WithLevels(SpaceOf(Mixture{3}), 3)),
              UnorderedElementsAre(Point{1, 0, 0}, Point{0, 1, 0}, Point{0, 0, 1},
                                   Point{0.5, 0.5, 0}, Point{0.5, 0, 0.5}, Point{0, 0.5, 0.5}));
  EXPECT_EQ(WholeGrid(WithLevels(SpaceOf(Mixture{4}), 11)).size(), 286U);  // 13 choose 3.
  EXPECT_THAT(
      WholeGrid({SpaceOf(Mixture{3, {}, {0.4}})}, 3),
      UnorderedElementsAre(Point{0.2, 0.4, 0.4}, Point{0.4, 0.2, 0.4}, Point{0.4, 0.4, 0.2}));
  const Space optional =
      Unwrap(Space::Create({{"x", Mixture{3}, {}, "n == 1"}, {"n", Integer{0, 1}}}));
  EXPECT_EQ(WholeGrid(WithLevels(optional, 3)).size(), 7U);
}

TEST(GridTest, MergesLevelsThatRoundToTheSameDigits) {
  Problem problem = WithLevels(SpaceOf(Real{0, 1}), 500);
  problem.grids.emplace(0,
                        Unwrap(RoundingGrid::Create({.decimals = 1}, problem.space.variable(0))));
  EXPECT_EQ(WholeGrid(problem).size(), 11U);
}

TEST(GridTest, AFinerGridPassesOverTheResultsOfACoarserOne) {
  const Space space = SpaceOf(Vector{2, {0}, {0.7}});
  Driver fork = StartDesign("grid", WithLevels(space, 19));
  for (const Point& point : WholeGrid(WithLevels(space, 10))) fork.Import(point);
  fork.Run(1000);
  EXPECT_EQ(fork.points().size(), 19U * 19 - 10 * 10);
}

TEST(GridTest, GivesUpAPointThatIsWithdrawnThreeTimes) {
  Problem problem = WithLevels(SpaceOf(Real{0, 1}), 2);
  problem.noisy = true;
  Driver driver = StartDesign("grid", problem);
  while (driver.points().size() < 100 && driver.Ask()) driver.Withdraw();
  EXPECT_EQ(driver.points().size(), 6U);
}

TEST(GridTest, RefusesWhatItCannotCover) {
  const auto make = [](const Problem& problem) { return MakeOptimizer("grid", problem); };
  EXPECT_THAT(make({SpaceOf(Vector{2, {0}})}), IsFieldError("algorithm", "bounds of \"x[0]\""));
  EXPECT_THAT(make({SpaceOf(Curved{Curved::Kind::kSphere, 3})}),
              IsFieldError("algorithm", "manifold \"x\""));
  EXPECT_THAT(make({SpaceOf(Bits{100})}), IsFieldError("algorithm", "at most 100000 comb"));
  EXPECT_THAT(make(WithLevels(SpaceOf(Vector{4, {0}, {1}}), 1000)),
              IsFieldError("options.levels", "at most 250000 comb"));
  EXPECT_THAT(make(WithLevels(SpaceOf(Real{0, 1}), 1)), IsFieldError("options.levels", "2"));
  const Space narrow = Unwrap(Space::Create({{"x", Real{0, 1}}}, {.rules = {"0.1 < x < 0.2"}}));
  EXPECT_THAT(make(WithLevels(narrow, 3)), IsFieldError("options.levels", "no allowed point"));
}

}  // namespace
}  // namespace natgrad
