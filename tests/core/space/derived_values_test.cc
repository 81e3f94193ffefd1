#include "core/space/formulas/derived_values.h"

#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "core/space/space.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

absl::StatusOr<Space> RectangleWith(std::map<std::string, std::string> derived) {
  return Space::Create({{"w", Real{0, 9}}, {"h", Real{0, 9}}}, {.derived = std::move(derived)});
}

TEST(DerivedValuesTest, ReadsThePointAndThenTheMetrics) {
  const DerivedValues derived =
      Unwrap(RectangleWith(
                 {{"density", "worst / size"}, {"size", "w * h"}, {"worst", "min(hot, cold)"}}))
          .derived();
  EXPECT_THAT(derived.metric_names(), testing::ElementsAre("hot", "cold"));
  const std::vector<double> inputs = {2, 3, 30, 12};
  EXPECT_EQ(derived.Find("density")->formula.Evaluate({inputs}), 2);
  EXPECT_FALSE(derived.Find("density")->of_parameters);
  EXPECT_TRUE(derived.Find("size")->of_parameters);
  EXPECT_EQ(derived.Find("hot"), nullptr);
}

TEST(DerivedValuesTest, RefusesBadNamesAndCycles) {
  EXPECT_THAT(RectangleWith({{"w", "h"}}), IsFieldError("derived[\"w\"]", "name of a parameter"));
  EXPECT_THAT(RectangleWith({{"", "h"}}), IsFieldError("derived", "name is required"));
  EXPECT_THAT(RectangleWith({{"a\n", "h"}}), IsFieldError("derived", "control characters"));
  EXPECT_THAT(RectangleWith({{"a", "w +"}}), IsFieldError("derived[\"a\"]", ""));
  EXPECT_THAT(RectangleWith({{"a", "b"}, {"b", "c"}, {"c", "b + 1"}}),
              IsFieldError("derived[\"b\"]", "b -> c -> b"));
}

TEST(DerivedValuesTest, LimitsTheirNumberAndDepth) {
  std::map<std::string, std::string> chain = {{"d1", "w"}};
  const auto grow = [&](int length) {
    for (int i = 2; i <= length; ++i) {
      chain[absl::StrCat("d", i)] = absl::StrCat("d", i - 1, " + d", i - 1);
    }
    return RectangleWith(chain);
  };
  const std::vector<double> point = {1, 0};
  EXPECT_EQ(Unwrap(grow(32)).derived().Find("d32")->formula.Evaluate({point}), 0x1p31);
  EXPECT_THAT(grow(33), IsFieldError("derived[\"d33\"]", "more than 32 deep"));
  EXPECT_THAT(grow(kMaxDerivedValues + 1), IsFieldError("derived", "the limit is 1000"));
}

TEST(DerivedValuesTest, LimitsTheirSizeTogether) {
  SpaceFormulas formulas{.derived = {{"a", "sum(x)"}}};
  for (int i = 10; i < 30; ++i) formulas.derived[absl::StrCat("b", i)] = "a";
  EXPECT_THAT(Space::Create({{"x", Vector{kMaxVariables}}}, formulas),
              IsError(absl::StatusCode::kInvalidArgument, "more than 2000000 operations"));
}

}  // namespace
}  // namespace natgrad
