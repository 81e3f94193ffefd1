#include "core/allowed/allowed_points.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/space/formulas/rules.h"
#include "tests/core/driver.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

struct Ruled {
  Ruled(std::vector<Parameter> parameters, std::vector<std::string> rules = {},
        std::optional<RoundingGrid::Precision> precision = {})
      : space(RuledSpace(std::move(parameters), std::move(rules))),
        grids(precision ? GridsOf(space, *precision) : RoundingGrids()) {}

  absl::StatusOr<AllowedPoints> Create(uint64_t seed = 1) const {
    return AllowedPoints::Create(space, grids, seed);
  }

  Point Nearest(Point point) const {
    Random random(1);
    const AllowedPoints allowed = Unwrap(Create());
    point = allowed.Nearest(std::move(point), random);
    EXPECT_TRUE(allowed.Contains(point));
    return point;
  }

  std::vector<Point> Samples(int count) const {
    Random random(2);
    const AllowedPoints allowed = Unwrap(Create());
    std::vector<Point> samples;
    for (int i = 0; i < count; ++i) {
      samples.push_back(allowed.Sample(random));
      EXPECT_TRUE(allowed.Contains(samples.back()));
    }
    return samples;
  }

  Space space;
  RoundingGrids grids;
};

double Total(const Point& point) {
  return static_cast<double>(std::accumulate(point.begin(), point.end(), 0.0L));
}

template <typename Function>
double MeanOf(const std::vector<Point>& points, Function function) {
  double sum = 0;
  for (const Point& point : points) sum += function(point);
  return sum / points.size();
}

// The rules x[0] <= x[1] <= ..., which leave one part in size! of the box.
std::vector<std::string> Rising(int size) {
  std::vector<std::string> rules;
  for (int i = 1; i < size; ++i) rules.push_back(absl::StrCat("x[", i - 1, "] <= x[", i, "]"));
  return rules;
}

std::string Ball(int size, double radius) {
  std::vector<std::string> squares;
  squares.reserve(size);
  for (int i = 0; i < size; ++i) squares.push_back(absl::StrCat("(x[", i, "] - 1)^2"));
  return absl::StrCat(absl::StrJoin(squares, " + "), " <= ", radius * radius);
}

const Parameter kRealA = {"a", Real{0, 10}};
const Parameter kRealB = {"b", Real{0, 10}};

TEST(NearestTest, ProjectsOntoPlanesAndTheirCorners) {
  EXPECT_THAT(Ruled({kRealA, kRealB}, {"a + b <= 3"}).Nearest({4, 3}),
              Pointwise(DoubleNear(1e-14), {2.0, 1.0}));
  EXPECT_THAT(Ruled({kRealA, kRealB}, {"a + b <= 3"}).Nearest({9, 1}),
              ElementsAre(DoubleNear(3, 1e-14), 0));
  EXPECT_THAT(Ruled({kRealA, kRealB}, {"a + b == 4", "a - b >= 1"}).Nearest({0, 9}),
              Pointwise(DoubleNear(1e-14), {2.5, 1.5}));
  // Isotonic regression pools the values that are out of order.
  EXPECT_THAT(Ruled({{"x", Vector{5, {0}, {10}}}}, Rising(5)).Nearest({3, 2, 1, 9, 5}),
              Pointwise(DoubleNear(1e-13), {2.0, 2.0, 2.0, 7.0, 7.0}));
}

TEST(NearestTest, ProjectsOntoCurvesInTheVariablesScales) {
  EXPECT_THAT(Ruled({kRealA, kRealB}, {"a^2 + b^2 <= 25"}).Nearest({6, 8}),
              Pointwise(DoubleNear(1e-7), {3.0, 4.0}));
  EXPECT_THAT(Ruled({kRealA, kRealB}, {"a * b >= 4"}).Nearest({0.5, 0.5}),
              Pointwise(DoubleNear(1e-6), {2.0, 2.0}));
  const Real decades{1e-6, 1e6, true};
  EXPECT_THAT(Ruled({{"a", decades}, {"b", decades}}, {"a * b <= 1"}).Nearest({1e4, 1e2}),
              Pointwise(DoubleNear(1e-5), {10.0, 0.1}));
  EXPECT_THAT(Ruled({kRealA, kRealB}, {"a <= 1 or b <= 1"}).Nearest({5, 2}),
              Pointwise(DoubleNear(1e-9), {5.0, 1.0}));
}

TEST(NearestTest, ReachesAMixturesFacesAndCornersExactly) {
  EXPECT_THAT(Ruled({{"x", Mixture{3}}}).Nearest({1, 0, 0}), ElementsAre(1, 0, 0));
  EXPECT_THAT(Ruled({{"x", Mixture{3}}}).Nearest({0.9, 0.7, 0.1}),
              ElementsAre(DoubleNear(0.6, 1e-15), DoubleNear(0.4, 1e-15), 0));
  EXPECT_THAT(Ruled({{"x", Mixture{3}}}).Nearest({0.99999, 0, 0}), ElementsAre(1, 0, 0));
  EXPECT_THAT(Ruled({{"x", Mixture{3, {0.1}, {0.5}}}}).Nearest({0.5, 0.5, 0.1}),
              ElementsAre(DoubleNear(0.45, 1e-15), DoubleNear(0.45, 1e-15), 0.1));
}

TEST(NearestTest, SubtractsOneThresholdFromThousandsOfShares) {
  const Ruled ruled({{"x", Vector{3000, {0}, {1}}}}, {"sum(x) == 1"});
  Random random(3);
  const Point given = ruled.space.Sample(random);
  const Point nearest = ruled.Nearest(given);
  const double threshold = std::ranges::max(given) - std::ranges::max(nearest);
  for (size_t i = 0; i < given.size(); ++i) {
    EXPECT_NEAR(nearest[i], std::max(given[i] - threshold, 0.0), given[i] < threshold ? 0 : 1e-13);
  }
  EXPECT_NEAR(Total(nearest), 1, 1e-15);
}

TEST(NearestTest, FlipsNoMoreBitsThanItMust) {
  const Ruled ruled({{"x", Bits{3000}}}, {"sum(x) == 40"});
  Random random(4);
  const Point given = ruled.space.Sample(random);
  const Point nearest = ruled.Nearest(given);
  EXPECT_EQ(Total(nearest), 40);
  EXPECT_THAT(nearest, Pointwise(testing::Le(), given));
}

TEST(NearestTest, MovesAnInactiveParameterToItsCanonicalValue) {
  const Ruled ruled({{"k", Choice{2}}, {"a", Real{0, 10}, {}, "k == 1"}, kRealB}, {"a + b <= 3"});
  EXPECT_THAT(ruled.Nearest({0, 9, 8}), ElementsAre(0, 5, 8));
  EXPECT_THAT(ruled.Nearest({1, 4, 3}), Pointwise(DoubleNear(1e-14), {1.0, 2.0, 1.0}));
}

// A result that stayed at one of the known points would make too few distinct ones.
TEST(NearestTest, MendsEveryKindOfRuleAndLeavesAllowedPointsAlone) {
  const Parameter integers[] = {{"n", Integer{0, 1000}}, {"m", Integer{0, 1000}}};
  const std::vector<Ruled> cases = {
      {{{"x", Vector{10, {0}, {1}}}}, Rising(10)},
      {{{"x", Vector{6, {-5}, {5}}}}, {Ball(6, 0.01)}},
      {{{"x", Vector{4}}}, {"sum(x) == 1e6", "x[0] < x[1]"}},
      {{kRealA, kRealB}, {"abs(a - b) <= 1e-6"}},
      {{kRealA, kRealB}, {"24.999 <= a^2 + b^2 <= 25"}},
      {{kRealA, kRealB}, {"a + b <= 7", "a + b >= 7"}},
      {{kRealA, kRealB}, {"log(a - 5) + sqrt(b - 5) >= 1"}},
      {{kRealA, kRealB}, {"a + b <= 3.3", "a * b >= 0.7"}, {{.decimals = 2}}},
      {{{"r", Real{1, 1e6, true}}, {"c", Real{1e-12, 1e-3, true}}},
       {"0.99e-3 <= r * c <= 1.01e-3"},
       {{.digits = 3}}},
      {{{"x", Mixture{7}}}, {}, {{.decimals = 2}}},
      {{{"x", Mixture{7}}}, {"x[0] + x[1] <= 0.3"}, {{.digits = 4}}},
      {{{"x", Mixture{200, {}, {0.008}}}}, {}, {{.decimals = 5}}},
      {{{"x", Mixture{5}}}, {"dot(x, [1, 2, 3, 4, 5]) == 2.2", "x[0] * x[1] >= 0.01"}},
      {{integers[0], integers[1]}, {"7 * n + 11 * m == 5003"}},
      {{integers[0], integers[1]}, {"n * m == 5040"}},
      {{integers[0], kRealA, kRealB}, {"n + 10 * a + b == 300.5"}},
      {{{"x", Bits{12}}}, {"dot(x, [3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41]) == 100"}},
      {{{"x", Bits{12}}}, {"dot(x, [3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41]) <= 50"}},
      {{{"p", Choice{6}}, {"q", Choice{6}}}, {"p != q", "not (p == 0 and q == 1)"}},
      {{{"on", Bits{3}}, kRealA}, {"a >= 5", "a <= 4 * sum(on)"}},
      {{{"k", Choice{3}}, {"a", Real{0, 10}, {}, "k != 0"}, kRealB}, {"a + b >= 21 or k == 2"}},
  };
  for (const Ruled& ruled : cases) {
    SCOPED_TRACE(absl::StrJoin(ruled.space.rules().texts(), ", "));
    const AllowedPoints allowed = Unwrap(ruled.Create());
    EXPECT_TRUE(allowed.Contains(allowed.center()));
    Random random(5);
    std::set<Point> nearest_points;
    for (int i = 0; i < 60; ++i) {
      const Point nearest = allowed.Nearest(ruled.space.Sample(random), random);
      ASSERT_TRUE(allowed.Contains(nearest));
      ASSERT_EQ(allowed.Nearest(nearest, random), nearest);
      nearest_points.insert(nearest);
    }
    EXPECT_GE(nearest_points.size(), 15U);
    const std::vector<Point> samples = ruled.Samples(60);
    EXPECT_GE(std::set(samples.begin(), samples.end()).size(), 15U);
  }
}

// The k-th of n sorted uniform numbers has the mean k / (n + 1).
TEST(SampleTest, IsUniformAmongSortedNumbers) {
  const std::vector<Point> samples = Ruled({{"x", Vector{10, {0}, {1}}}}, Rising(10)).Samples(400);
  for (int i = 0; i < 10; ++i) {
    EXPECT_NEAR(MeanOf(samples, [&](const Point& x) { return x[i]; }), (i + 1) / 11.0, 0.03);
  }
}

// In a ball of n dimensions, the n-th power of the radius is uniform.
TEST(SampleTest, IsUniformInATinyBall) {
  const auto volume_share = [](const Point& x) {
    double squares = 0;
    for (const double each : x) squares += std::pow((each - 1) / 0.5, 2);
    return std::pow(squares, 3);
  };
  EXPECT_NEAR(
      MeanOf(Ruled({{"x", Vector{6, {-5}, {5}}}}, {Ball(6, 0.5)}).Samples(400), volume_share), 0.5,
      0.05);
}

TEST(SampleTest, SpreadsAlongAThinBand) {
  const std::vector<Point> samples = Ruled({kRealA, kRealB}, {"abs(a - b) <= 5e-6"}).Samples(400);
  EXPECT_NEAR(MeanOf(samples, [](const Point& x) { return x[0] < 2; }), 0.2, 0.06);
  EXPECT_NEAR(MeanOf(samples, [](const Point& x) { return x[0] > 8; }), 0.2, 0.06);
}

// A share of a uniform mixture of n exceeds t with the probability (1 - t)^(n - 1).
TEST(SampleTest, IsUniformOnAMixture) {
  const std::vector<Point> samples = Ruled({{"x", Mixture{4}}}).Samples(2000);
  EXPECT_NEAR(MeanOf(samples, [](const Point& x) { return x[2] > 0.5; }), 0.125, 0.025);
}

TEST(SampleTest, ChoosesEachBitEquallyOften) {
  const std::vector<Point> samples = Ruled({{"x", Bits{50}}}, {"sum(x) == 5"}).Samples(1000);
  for (int i = 0; i < 50; ++i) {
    EXPECT_NEAR(MeanOf(samples, [&](const Point& x) { return x[i]; }), 0.1, 0.04);
  }
}

// A session is rebuilt by repeating its calls.
TEST(SampleTest, DependsOnlyOnTheSeeds) {
  const Ruled ruled({{"x", Vector{6, {0}, {1}}}}, Rising(6));
  EXPECT_EQ(ruled.Samples(5), ruled.Samples(5));
}

TEST(CenterTest, LiesWellInside) {
  EXPECT_THAT(Unwrap(Ruled({{"x", Mixture{4}}}).Create()).center(), testing::Each(0.25));
  EXPECT_THAT(Unwrap(Ruled({{"x", Vector{6, {-5}, {5}}}}, {Ball(6, 0.5)}).Create()).center(),
              testing::Each(DoubleNear(1, 0.15)));
}

TEST(CountTest, AgreesWithTheSweepAndWithCombinatorics) {
  const std::vector<std::pair<Ruled, int>> cases = {
      {{{{"x", Bits{30}}}, {"sum(x) == 2"}}, 30 * 29 / 2},
      {{{{"n", Integer{1, 1000}}, {"m", Integer{1, 1000}}, {"free", Choice{3}}}, {"n * m == 360"}},
       24 * 3},
      {{{{"a", Real{0, 1, false, 0.1}}, {"b", Real{0, 1, false, 0.1}}}, {"a + b <= 0.3"}}, 10},
      // Declared before what it depends on: 1 point for k = 0, 1 + 4 for k = 1, and 2 for k = 2.
      {{{{"deep", Integer{1, 5}, {}, "sub == 1"},
         {"sub", Choice{2}, {}, "k == 1"},
         {"k", Choice{3}},
         {"other", Bits{1}, {}, "k == 2"}},
        {"deep != 3"}},
       8},
  };
  for (const auto& [ruled, count] : cases) {
    const AllowedPoints allowed = Unwrap(ruled.Create());
    EXPECT_EQ(allowed.count(), count);
    std::set<Point> swept;
    std::optional<Point> last;
    const auto take = [&](const Point& point) {
      EXPECT_TRUE(allowed.Contains(point) && swept.insert(point).second);
      last = point;
      return true;
    };
    while (allowed.Sweep(last, take) == AllowedPoints::SweepEnd::kStopped) continue;
    EXPECT_EQ(std::ssize(swept), count);
  }
}

TEST(RefusalTest, NamesOnlyTheRulesThatConflict) {
  EXPECT_THAT(Ruled({kRealA, kRealB}, {"a >= 1", "a + b >= 25", "b <= 9"}).Create(),
              IsFieldError("rules", "\"a + b >= 25\" cannot be met within"));
  EXPECT_THAT(
      Ruled({kRealA, kRealB}, {"a >= 1", "a + b <= 3", "a * b <= 9", "b - a >= 2"}).Create(),
      IsFieldError("rules",
                   R"("a >= 1" and "a + b <= 3" and "b - a >= 2" cannot be met together)"));
  EXPECT_THAT(Ruled({{"x", Vector{2}}}, {"x[0] + x[1] == 1", "x[0] + x[1] == 2"}).Create(),
              IsFieldError("rules", "cannot be met together"));
  EXPECT_THAT(Ruled({{"x", Mixture{3}}}, {"x[0] + x[1] >= 1.1"}).Create(),
              IsFieldError("rules", "the mixture \"x\" cannot be met"));
  EXPECT_THAT(
      Ruled({{"n", Integer{0, 99}}, {"m", Integer{0, 99}}}, {"2 * n + 4 * m == 51"}).Create(),
      IsFieldError("rules", "cannot be met"));
}

TEST(RefusalTest, ClaimsNoProofThatItLacks) {
  EXPECT_THAT(Ruled({kRealA, kRealB}, {"a <= 9", "a * b >= 5", "a + b <= 4"}).Create(),
              IsFieldError("rules", R"(found no point that meets "a * b >= 5" and "a + b <= 4")"));
  EXPECT_THAT(Ruled({kRealA}, {"0.51 <= a <= 0.59"}, {{.decimals = 1}}).Create(),
              IsFieldError("rules", "at the parameters' precision"));
  EXPECT_THAT(Ruled({{"x", Bits{200}}}, {"2 * sum(x) == 101"}).Create(),
              IsFieldError("rules", "found no point"));
}

TEST(RefusalTest, AFirstGuessShowsARegionThatNoSearchFinds) {
  EXPECT_THAT(Ruled({{"a", Real{0, 10}, {1.23456785}}},
                    {"floor(1e7 * a) >= 12345678", "floor(1e7 * a) <= 12345678"})
                  .Create(),
              IsOk());
}

}  // namespace
}  // namespace natgrad
