#include "core/space/space.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>
#include <limits>
#include <string>

#include "core/support/random.h"
#include "tests/core/driver.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

using testing::ElementsAre;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

std::vector<double> Levels(ParameterKind kind) {
  const Variable variable = SpaceOf(std::move(kind)).variable(0);
  std::vector<double> values;
  values.reserve(variable.levels());
  for (int64_t level = 0; level < variable.levels(); ++level) {
    values.push_back(variable.Value(level));
  }
  return values;
}

TEST(SpaceTest, RefusesABadParameterNamingItsField) {
  struct Case {
    ParameterKind kind;
    std::string field;
    std::string cause;
    std::vector<double> initial = {};
  };
  const std::vector<Case> cases = {
      {Real{2, 1}, "real.lower", "at most the upper bound, 1, but is 2"},
      {Real{kNan, 1}, "real.lower", "nan"},
      {Real{0, kNan}, "real.upper", "nan"},
      {Real{0, kInfinity}, "real.upper", "1e+300"},
      {Real{0, 1, true}, "real.lower", "log scale"},
      {Real{0, 1, false, 0.0}, "real.step", "positive"},
      {Real{0, 1, false, kNan}, "real.step", "positive"},
      {Real{0, 1, false, 1.5}, "real.step", "distance between the bounds"},
      {Real{0, 1, false, 1e-20}, "real.step", "at least 1e-15"},
      {Real{0, 1, false, 0.5, {0.5}}, "real.values", "step"},
      {Real{1, 5, true, {}, {2.2, 6.8}}, "real.values[1]", "from 1 to 5"},
      {Real{1, 5, false, {}, {kNan}}, "real.values[0]", "nan"},
      {Integer{0.2, 0.8}, "integer.lower", "no whole number"},
      {Integer{0, 1e16}, "integer.upper", "9007199254740992"},
      {Integer{0, 5, true}, "integer.lower", "log scale"},
      {Choice{0}, "choice.options", "from 1 to 10000"},
      {Ordinal{kMaxOptions + 1}, "ordinal.options", "10001"},
      {Vector{0}, "vector.size", "from 1"},
      {Vector{3, {0, 0}}, "vector.lower", "has 2 numbers, but needs 3"},
      {Vector{2, {0, 2}, {1}}, "vector.lower[1]", "at most the upper bound"},
      {Vector{2, {kInfinity}}, "vector.lower", "inf"},
      {Vector{2, {}, {1, kNan}}, "vector.upper[1]", "nan"},
      {Vector{2, {}, {}, {0}}, "vector.scale", "but is 0"},
      {Spins{-1}, "spins.size", "-1"},
      {Bits{INT32_MAX}, "bits.size", "100000"},
      {Real{0, 1}, "initial", "above the greatest value, 1", {2}},
      {Vector{1}, "initial", "1e+300", {1e305}},
      {Spins{2}, "initial[1]", "not an allowed value", {1, 0}},
      {Bits{3}, "initial", "needs 3", {1, 0}},
  };
  for (const Case& bad : cases) {
    const auto space = Space::Create({{"good", Bits{1}}, {"bad", bad.kind, bad.initial}});
    EXPECT_THAT(space, IsFieldError("parameters[1]." + bad.field, bad.cause));
    EXPECT_THAT(space, IsFieldError("parameters[1]." + bad.field, "\"bad\""));
  }
}

TEST(SpaceTest, TheScaleFollowsTheFirstGuessOnlyBetweenLooseBounds) {
  const auto scale = [](ParameterKind kind, double guess) {
    return SpaceOf(std::move(kind), {guess}).variable(0).scale();
  };
  EXPECT_EQ(scale(Real{-1e6, 1e6}, 0), 1);
  EXPECT_EQ(scale(Real{-1e6, 1e6}, -30), 30);
  EXPECT_EQ(scale(Real{0, 1}, 1e-9), 1e-9);
  EXPECT_EQ(scale(Real{0, 100}, 1), 25);
  EXPECT_EQ(scale(Real{-4, 4}, 1e-3), 2);
  EXPECT_EQ(scale(Vector{1, {-1e6}, {1e6}, {7}}, 0), 7);
}

TEST(SpaceTest, RefusesBadNames) {
  for (const std::string& name : std::vector<std::string>{"", "a", "b\n", std::string(257, 'c')}) {
    EXPECT_THAT(Space::Create({{"a", Bits{1}}, {name, Bits{1}}}),
                IsFieldError("parameters[1].name", ""));
  }
}

TEST(SpaceTest, HasLimits) {
  EXPECT_THAT(Space::Create({}), IsFieldError("parameters", "at least one"));
  EXPECT_THAT(Space::Create(std::vector<Parameter>(kMaxParameters + 1)),
              IsFieldError("parameters", "10000"));
  EXPECT_THAT(Space::Create({{"a", Vector{kMaxVariables}}}), IsOk());
  EXPECT_THAT(Space::Create({{"a", Vector{kMaxVariables}}, {"b", Bits{1}}}),
              IsFieldError("parameters", "100001 variables"));
}

TEST(SpaceTest, LaysOutVariables) {
  const Space space =
      Unwrap(Space::Create({{"n", Integer{1, 5}}, {"x", Bits{3}}, {"r", Real{2, 2}}}));
  EXPECT_EQ(space.size(), 5);
  EXPECT_EQ(space.offset(2), 4);
  EXPECT_EQ(space.VariableName(3), "x[2]");
  EXPECT_EQ(space.VariableName(4), "r");
  EXPECT_THAT(space.free_variables(), ElementsAre(0, 1, 2, 3));
  EXPECT_EQ(space.PointCount(), 40);
  EXPECT_EQ(SpaceOf(Bits{63}).PointCount(), std::nullopt);
  EXPECT_EQ(SpaceOf(Real{0, 1}).PointCount(), std::nullopt);
}

TEST(SpaceTest, LevelsAreShortestDecimals) {
  EXPECT_THAT(Levels(Real{0.1, 0.75, false, 0.2}), ElementsAre(0.1, 0.3, 0.5, 0.7));
  EXPECT_THAT(Levels(Real{-0.3, 0.1, false, 0.1}), ElementsAre(-0.3, -0.2, -0.1, 0, 0.1));
  EXPECT_THAT(Levels(Real{1e-30, 4e-30, true, 1.1e-30}), ElementsAre(1e-30, 2.1e-30, 3.2e-30));
  EXPECT_THAT(Levels(Real{0, 3e100, false, 1e100}), ElementsAre(0, 1e100, 2e100, 3e100));
  EXPECT_THAT(Levels(Real{1e-40, 2, false, 1}), ElementsAre(1e-40, 1, 2));
  EXPECT_THAT(Levels(Real{0, 1, false, 1.0 / 3}), ElementsAre(0, 1.0 / 3, 2.0 / 3, 1));
  EXPECT_THAT(Levels(Real{1, 9, true, {}, {4.7, 2.2, 4.7}}), ElementsAre(2.2, 4.7));
  EXPECT_THAT(Levels(Integer{-1.5, 1.5}), ElementsAre(-1, 0, 1));
}

TEST(SpaceTest, AnyDecimalGridMatchesItsText) {
  EXPECT_TRUE(rc::check([] {
    const int64_t first = *rc::gen::inRange(-100'000, 100'000);
    const int64_t step = *rc::gen::inRange(1, 1000);
    const int64_t last = *rc::gen::inRange(1, 1'000'000);
    const int64_t level = *rc::gen::inRange<int64_t>(0, last + 1);
    const std::string unit = "e" + std::to_string(*rc::gen::inRange(-40, 40));
    const auto number = [&](int64_t units) { return std::stod(std::to_string(units) + unit); };
    const Variable variable =
        SpaceOf(Real{number(first), number(first + last * step), false, number(step)}).variable(0);
    RC_ASSERT(variable.levels() == last + 1);
    RC_ASSERT(variable.Value(level) == number(first + level * step));
    RC_ASSERT(variable.NearestLevel(variable.Value(level)) == level);
  }));
}

TEST(SpaceTest, TheWidestIntegerIsExact) {
  const Variable variable = SpaceOf(Integer{-kMaxInteger, kMaxInteger}).variable(0);
  EXPECT_EQ(variable.levels(), (int64_t{1} << 54) + 1);
  for (const double value : {1 - kMaxInteger, 1.0, kMaxInteger - 3, kMaxInteger - 1}) {
    EXPECT_EQ(variable.Nearest(value), value);
  }
}

TEST(SpaceTest, NearestRespectsTheLogScale) {
  EXPECT_EQ(SpaceOf(Real{1, 100, true, {}, {1, 100}}).variable(0).Nearest(11), 100);
  EXPECT_EQ(SpaceOf(Real{1, 100, false, {}, {1, 100}}).variable(0).Nearest(11), 1);
}

TEST(SpaceTest, AdmitsRoundingErrorOnly) {
  const auto admit = [](ParameterKind kind, const std::vector<double>& values) {
    return SpaceOf(std::move(kind)).Admit(0, values);
  };
  const auto refused = [](const char* text) {
    return IsError(absl::StatusCode::kInvalidArgument, text);
  };
  EXPECT_THAT(Unwrap(admit(Real{0, 1, false, 0.1}, {0.1 + 0.2})), ElementsAre(0.3));
  EXPECT_THAT(Unwrap(admit(Real{0, 0.3}, {0.1 + 0.2})), ElementsAre(0.3));
  EXPECT_FALSE(std::signbit(Unwrap(admit(Real{-1, 1}, {-0.0}))[0]));
  EXPECT_THAT(admit(Real{0, 1, false, 0.1}, {0.31}), refused("the nearest is 0.3"));
  EXPECT_THAT(admit(Real{1e-15, 1, true}, {0}), refused("below the least value"));
  EXPECT_THAT(admit(Integer{0, 1e15}, {1e14 + 0.5}), refused("not an allowed value"));
  EXPECT_THAT(admit(Vector{2}, {0, kNan}), refused("element 1: nan is not a finite"));
  EXPECT_THAT(admit(Vector{2}, {0}), refused("needs 2"));
}

TEST(SpaceTest, SamplesAreUniformOnTheirScale) {
  const auto share_below = [](ParameterKind kind, double limit) {
    const Space space = SpaceOf(std::move(kind));
    Random random(0);
    int below = 0;
    for (int i = 0; i < 10'000; ++i) below += space.Sample(random)[0] < limit ? 1 : 0;
    return below / 1e4;
  };
  EXPECT_NEAR(share_below(Real{1, 1e4}, 2500), 0.25, 0.02);
  EXPECT_NEAR(share_below(Real{1, 1e4, true}, 10), 0.25, 0.02);
  EXPECT_NEAR(share_below(Integer{1, 4}, 1.5), 0.25, 0.02);
  EXPECT_NEAR(share_below(Integer{1, 2, true}, 1.5), 0.5, 0.02);
  EXPECT_NEAR(share_below(Vector{1, {3}, {}, {2}}, 5), 0.6827, 0.02);
}

}  // namespace
}  // namespace natgrad
