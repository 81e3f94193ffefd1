#include "core/space/formulas/conditions.h"

#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "core/space/formulas/rules.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

using testing::ElementsAre;

// A parameter is declared before those that its condition reads.
Space Classifiers() {
  return Unwrap(Space::Create({{"degree", Integer{1, 5}, {}, "kernel == 'poly'"},
                               {"kernel", Choice{2, {"rbf", "poly"}}, {1}, "model == 'svm'"},
                               {"model", Choice{2, {"tree", "svm"}}}}));
}

TEST(ConditionsTest, AConditionOnAnInactiveParameterDoesNotHold) {
  const Conditions conditions = Classifiers().conditions();
  EXPECT_THAT(conditions.InactiveVariables({2, 1, 1}), ElementsAre(false, false, false));
  EXPECT_THAT(conditions.InactiveVariables({2, 0, 1}), ElementsAre(true, false, false));
  EXPECT_THAT(conditions.InactiveVariables({2, 1, 0}), ElementsAre(true, true, false));
  EXPECT_THAT(conditions.conditional_parameters(), ElementsAre(1, 0));
  EXPECT_THAT(conditions.deciding_variables(), ElementsAre(1, 2));
  EXPECT_TRUE(conditions.IsConditional(1));
  EXPECT_FALSE(conditions.IsConditional(2));
}

TEST(ConditionsTest, InactiveVariablesTakeTheFirstGuessOrTheMiddle) {
  Point point = {5, 0, 0};
  Classifiers().conditions().Canonicalize(point);
  EXPECT_THAT(point, ElementsAre(3, 1, 0));
}

TEST(ConditionsTest, EveryKindHasACanonicalValueThatItAdmits) {
  for (const ParameterKind& kind : std::vector<ParameterKind>{
           Real{1e-300, 1e300, true}, Real{0, 1, false, 0.3}, Integer{1, 100, true}, Ordinal{4},
           Vector{2}, Vector{2, {3}}, Mixture{3}, Mixture{3, {0.1, 0, 0}, {1, 0.2, 1}}, Spins{2},
           Curved{Curved::Kind::kRotation, 3}, Curved{Curved::Kind::kSpd, 2}}) {
    const Space space = Unwrap(Space::Create({{"x", kind, {}, "on == 1"}, {"on", Integer{0, 1}}}));
    Point point(space.size(), 0);
    space.conditions().Canonicalize(point);
    const std::vector<double> values(point.begin(), point.end() - 1);
    EXPECT_TRUE(space.Contains(point));
    EXPECT_EQ(Unwrap(space.Admit(0, values)), values);
  }
}

TEST(ConditionsTest, AMixturesSumAppliesOnlyWhileItIsActive) {
  const Space space = Unwrap(Space::Create({{"on", Bits{1}}, {"x", Mixture{2}, {}, "on[0] > 0"}}));
  EXPECT_TRUE(space.rules().Hold({0, 0.9, 0.9}));
  EXPECT_FALSE(space.rules().Hold({1, 0.9, 0.9}));
}

TEST(ConditionsTest, ReadsDerivedValuesAndElementsOfManifolds) {
  const Space space = Unwrap(Space::Create(
      {{"turn", Curved{Curved::Kind::kRotation, 2}}, {"x", Real{0, 1}, {}, "sine > 0"}},
      {.derived = {{"sine", "turn[1,0]"}}}));
  EXPECT_FALSE(space.conditions().InactiveVariables({0, -1, 1, 0, 0.5}).back());
  EXPECT_TRUE(space.conditions().InactiveVariables({0, 1, -1, 0, 0.5}).back());
}

TEST(ConditionsTest, RefusesBadConditions) {
  const auto create = [](const std::string& of_a, const std::string& of_b) {
    return Space::Create({{"a", Real{0, 1}, {}, of_a}, {"b", Real{0, 1}, {}, of_b}},
                         {.derived = {{"twice", "2 * b"}, {"worst", "min(hot, cold)"}}});
  };
  EXPECT_THAT(create("", "a + 1"), IsFieldError("parameters[1].when", "must be a condition"));
  EXPECT_THAT(create("", "a > 1"), IsFieldError("parameters[1].when", "can never hold"));
  EXPECT_THAT(create("", "a >= 1"), IsOk());
  EXPECT_THAT(Space::Create({{"a", Real{1, 1}}, {"b", Real{0, 1}, {}, "a > 1"}}), IsOk());
  EXPECT_THAT(create("", "c > 0"), IsFieldError("parameters[1].when", "allowed: a, b, twice"));
  EXPECT_THAT(create("", "worst > 0"), IsFieldError("parameters[1].when", "derived from \"cold\""));
  EXPECT_THAT(create("", "a >"), IsFieldError("parameters[1].when", "(parameter \"b\")"));
  EXPECT_THAT(create("", "twice > 0"), IsFieldError("parameters[1].when", "itself: b -> b"));
  EXPECT_THAT(create("b > 0", "a > 0"), IsFieldError("parameters[0].when", "a -> b -> a"));
}

TEST(ConditionsTest, LimitsTheDepthInEitherOrderOfDeclaration) {
  const auto chain = [](int depth, bool reversed) {
    std::vector<Parameter> parameters = {{"x0", Real{0, 1}}};
    for (int i = 1; i <= depth; ++i) {
      parameters.push_back({absl::StrCat("x", i), Real{0, 1}, {}, absl::StrCat("x", i - 1, ">0")});
    }
    if (reversed) std::ranges::reverse(parameters);
    return Space::Create(parameters);
  };
  EXPECT_THAT(chain(kMaxConditionDepth, false), IsOk());
  EXPECT_THAT(chain(kMaxConditionDepth, true), IsOk());
  EXPECT_THAT(chain(33, false), IsFieldError("parameters[33].when", "more than 32 deep"));
  EXPECT_THAT(chain(33, true), IsFieldError("parameters[0].when", "more than 32 deep"));
}

}  // namespace
}  // namespace natgrad
