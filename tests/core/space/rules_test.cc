#include "core/space/formulas/rules.h"

#include <gmock/gmock.h>

#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

// Two parameters "a" and "b" of one kind.
absl::StatusOr<Space> PairUnder(const std::string& rule,
                                const ParameterKind& kind = Real{0, 2000}) {
  return Space::Create({{"a", kind}, {"b", kind}},
                       {.rules = {"a >= 0", rule}, .derived = {{"margin", "a - stress"}}});
}

Rules RulesOfPair(const std::string& rule, const ParameterKind& kind = Real{0, 2000}) {
  return Unwrap(PairUnder(rule, kind)).rules();
}

TEST(SpaceRulesTest, ContinuousInequalitiesHoldExactly) {
  EXPECT_TRUE(RulesOfPair("a + b <= 3").Hold({1, 2}));
  EXPECT_FALSE(RulesOfPair("a + b < 3").Hold({1, 2}));
  EXPECT_FALSE(RulesOfPair("a + b <= 0.3").Hold({0.1, 0.2}));
  EXPECT_FALSE(RulesOfPair("sqrt(a - b) <= 3").Hold({1, 2}));
}

TEST(SpaceRulesTest, EqualitiesForgiveOnlyFloatingPointError) {
  EXPECT_TRUE(RulesOfPair("a + b == 0.3").Hold({0.1, 0.2}));
  EXPECT_FALSE(RulesOfPair("a + b == 0.3").Hold({0.1, 0.2 + 1e-10}));
  EXPECT_FALSE(RulesOfPair("a == b", Real{0, 1e-15}).Hold({1e-16, 2e-16}));
}

TEST(SpaceRulesTest, DiscreteVariablesCompareAsDecimals) {
  const Real tenths{0, 1, false, 0.1};
  EXPECT_TRUE(RulesOfPair("a + b <= 0.3", tenths).Hold({0.1, 0.2}));
  EXPECT_FALSE(RulesOfPair("a + b > 0.3", tenths).Hold({0.1, 0.2}));
  EXPECT_FALSE(RulesOfPair("a + b != 0.3", tenths).Hold({0.1, 0.2}));
  EXPECT_TRUE(RulesOfPair("a * b == 0.02", tenths).Hold({0.1, 0.2}));
  EXPECT_TRUE(RulesOfPair("a + b <= 0.3", Ordinal{2, {0.1, 0.2}}).Hold({0, 1}));
  EXPECT_FALSE(RulesOfPair("a + b <= 0.3", Ordinal{2, {0.1, 0.2}}).Hold({1, 1}));
  EXPECT_FALSE(RulesOfPair("a <= b", Integer{0, 9e15}).Hold({8e15 + 1, 8e15}));
}

TEST(SpaceRulesTest, TypedPointsMayMissAnInequalityOnlyByFloatingPointError) {
  EXPECT_EQ(RulesOfPair("a + b <= 0.3").FirstBroken({0.1, 0.2}), std::nullopt);
  EXPECT_EQ(RulesOfPair("a - b >= 0.05").FirstBroken({1500.05, 1500}), std::nullopt);
  EXPECT_EQ(RulesOfPair("a + b <= 3").FirstBroken({1.7321, 1.268}), 1);
  EXPECT_EQ(RulesOfPair("a - b >= 0.05").FirstBroken({1500, 1500.01}), 1);
  EXPECT_EQ(RulesOfPair("a - b >= 1e-9").FirstBroken({1500.5, 1500.5}), 1);
  EXPECT_EQ(RulesOfPair("a < b").FirstBroken({1.2345, 1.2345}), 1);
}

TEST(SpaceRulesTest, TypedPointsMayMissAnEqualityByTheirLastDigits) {
  EXPECT_EQ(RulesOfPair("3 * a == b").FirstBroken({0.33333, 1}), std::nullopt);
  EXPECT_EQ(RulesOfPair("3 * a == b").FirstBroken({0.333, 1}), 1);
  EXPECT_EQ(RulesOfPair("3 * a == b").FirstBroken({0.3333301, 1}), 1);
  EXPECT_EQ(RulesOfPair("a - b == 0.05").FirstBroken({1500.1, 1500.1}), 1);
  EXPECT_EQ(RulesOfPair("a == b").FirstBroken({1500.1, 1500.2}), 1);
  EXPECT_EQ(RulesOfPair("a == b").FirstBroken({1501, 1501.01}), 1);
}

TEST(SpaceRulesTest, SaysByHowMuchARuleIsMissed) {
  EXPECT_EQ(RulesOfPair("a - b >= 0.05").DescribeBroken({1500, 1500.01}),
            "\"a - b >= 0.05\" by 0.06");
  EXPECT_EQ(RulesOfPair("a < b").DescribeBroken({1, 1}), "\"a < b\", which excludes its boundary");
  EXPECT_EQ(RulesOfPair("a == 1", Choice{3}).DescribeBroken({0, 0}), "\"a == 1\"");
  EXPECT_THAT(RulesOfPair("a + 2 * b <= 2").DescribeBroken({0.66667, 0.66667}),
              testing::HasSubstr("by 1e-05; if the numbers were rounded"));
}

TEST(SpaceRulesTest, APartThatNeedsAnInactiveParameterDoesNotApply) {
  const Space space = Unwrap(Space::Create({{"a", Real{0, 9}}, {"b", Real{0, 9}, {}, "a > 2"}},
                                           {.rules = {"a >= 1 and b <= 1"}}));
  EXPECT_TRUE(space.rules().Hold({1, 5}));
  EXPECT_FALSE(space.rules().Hold({0, 5}));
  EXPECT_FALSE(space.rules().Hold({3, 5}));
}

TEST(SpaceRulesTest, ChecksTheFirstGuessesThatARuleNeeds) {
  const auto create = [](std::vector<double> guess_of_b) {
    return Space::Create({{"a", Real{0, 9}, {2}}, {"b", Real{0, 9}, std::move(guess_of_b)}},
                         {.rules = {"a + b >= 3"}});
  };
  EXPECT_THAT(create({}), IsOk());
  EXPECT_THAT(create({1}), IsOk());
  EXPECT_THAT(create({0.5}), IsFieldError("rules[0]", "first guess"));
}

TEST(SpaceRulesTest, SuggestsTheNameThatWasMeant) {
  const auto create = [](const std::string& rule) {
    return Space::Create({{"width", Real{0, 1}}},
                         {.rules = {rule}, .derived = {{"area", "width^2"}}});
  };
  EXPECT_THAT(create("widht < 1"), IsFieldError("rules[0]", "did you mean \"width\"?"));
  EXPECT_THAT(create("Area < 1"), IsFieldError("rules[0]", "did you mean \"area\"?"));
}

TEST(SpaceRulesTest, RefusesAWordOfTheLanguageThatIsAlsoAName) {
  const auto create = [](const std::string& name, const SpaceFormulas& formulas) {
    return Space::Create({{name, Real{0, 9}}}, formulas);
  };
  EXPECT_THAT(create("pi", {.rules = {"pi < 4"}}), IsFieldError("rules[0]", "backticks"));
  EXPECT_THAT(create("not", {.rules = {"not - 1 > 0"}}), IsFieldError("rules[0]", "backticks"));
  EXPECT_THAT(create("True", {.derived = {{"d", "2 * True"}}}),
              IsFieldError("derived[\"d\"]", "backticks"));
  EXPECT_THAT(create("a", {.derived = {{"d", "2 * pi"}, {"pi", "a"}}}),
              IsFieldError("derived[\"d\"]", "backticks"));
  EXPECT_THAT(create("a", {.rules = {"d < pi"}, .derived = {{"d", "a * pi"}}}), IsOk());
  const Rules rules = Unwrap(create("pi", {.rules = {"`pi` < acos(-1)"}})).rules();
  EXPECT_TRUE(rules.Hold({3.14}));
  EXPECT_FALSE(rules.Hold({3.15}));
}

TEST(SpaceRulesTest, RefusesBadRules) {
  EXPECT_THAT(PairUnder("a + b"), IsFieldError("rules[1]", "must be a condition"));
  EXPECT_THAT(PairUnder(""), IsFieldError("rules[1]", ""));
  EXPECT_THAT(PairUnder("a * b == 1"), IsFieldError("rules[1]", "must be linear"));
  EXPECT_THAT(PairUnder("stress <= 1"), IsFieldError("rules[1]", "is not a parameter"));
  EXPECT_THAT(PairUnder("margin >= 1"), IsFieldError("rules[1]", "derived from \"stress\""));
  EXPECT_THAT(Space::Create({{"n", Curved{Curved::Kind::kSphere, 3}}}, {.rules = {"n[2] >= 0"}}),
              IsFieldError("rules[0]", "manifold"));
  EXPECT_THAT(Space::Create({{"a", Real{0, 1}}}, {.rules = {kMaxRules + 1, "a > 0"}}),
              IsFieldError("rules", "the limit is 1000"));
}

}  // namespace
}  // namespace natgrad
