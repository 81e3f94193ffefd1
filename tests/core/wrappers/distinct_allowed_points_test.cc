#include <gmock/gmock.h>

#include <set>

#include "absl/strings/str_cat.h"
#include "core/allowed/allowed_points.h"
#include "core/space/formulas/conditions.h"
#include "core/wrappers/distinct/unseen_points.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

TEST(DistinctAllowedPointsTest, DrawsTheVariablesThatAStepMakesActive) {
  Problem problem{Unwrap(Space::Create({{"on", Choice{2}}, {"m", Mixture{3}, {}, "on == 1"}}))};
  problem.allowed = Unwrap(AllowedPoints::Create(problem.space, {}, 1));
  Point off = {0, 0, 0, 0};
  problem.space.conditions().Canonicalize(off);
  UnseenPoints unseen(problem, 1);
  std::set<double> first_shares;
  for (int i = 0; i < 20; ++i) {
    const Point point = unseen.Find(off, [&](const Point& each) { return each == off; }).value();
    EXPECT_TRUE(problem.allowed->Contains(point));
    first_shares.insert(point[1]);
  }
  EXPECT_EQ(first_shares.size(), 20U);
}

TEST(DistinctAllowedPointsTest, CountsThePointsOnTheBoundaryOfARuleWithLargeTerms) {
  const Real tenths{0.1, 1, false, 0.1};
  for (int hundredths = 1; hundredths <= 100; ++hundredths) {
    const std::string rule = absl::StrCat("a * b * 1e9 <= ", hundredths, "e7");
    const Space space = Unwrap(Space::Create({{"a", tenths}, {"b", tenths}}, {.rules = {rule}}));
    int expected = 0;
    for (int a = 1; a <= 10; ++a) expected += std::min(hundredths / a, 10);
    EXPECT_EQ(Unwrap(AllowedPoints::Create(space, {}, 1)).count(), expected) << rule;
  }
}

// Intervals say nothing about the remainder, so the sweep tries all bits for each forbidden `a`.
TEST(DistinctAllowedPointsTest, FindsPointsThatTheSweepCannotReach) {
  Problem problem{
      Unwrap(Space::Create({{"a", Integer{0, 1}}, {"x", Bits{40}}, {"b", Integer{1, 2}}},
                           {.rules = {"(a * b) % 2 == 1"}}))};
  problem.allowed = Unwrap(AllowedPoints::Create(problem.space, {}, 1));
  UnseenPoints unseen(problem, 1);
  int calls = 0;
  EXPECT_TRUE(unseen.Find({}, [&](const Point&) { return ++calls <= 100; }));
  EXPECT_FALSE(unseen.has_run_out());
}

}  // namespace
}  // namespace natgrad
