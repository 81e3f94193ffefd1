#include "core/boolean/sngd/settings.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "core/registry.h"
#include "tests/core/boolean/sngd/objectives.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

using Monomials = std::vector<Monomial>;

Monomials GivenStatistics(const Space& space, const Options& options) {
  OptionReader reader(options);
  return Unwrap(SngdSettings::Read({space}, reader)).statistics;
}

absl::Status Refusal(int size, Options options) {
  return MakeOptimizer("sngd", {.space = SpaceOf(Spins{size}), .options = std::move(options)})
      .status();
}

TEST(SngdSettingsTest, MonomialsAreSortedMergedAndCompleted) {
  const Space space = SpaceOf(Spins{4});
  const OptionValue given = NamesOf({{2, 0, 1}, {1}, {0, 1, 2}});
  EXPECT_EQ(GivenStatistics(space, {{"monomials", given}}), (Monomials{{1}, {3}, {0, 1, 2}}));
  EXPECT_EQ(GivenStatistics(space, {{"monomials", given}, {"hierarchical", {true}}}),
            (Monomials{{0}, {1}, {2}, {3}, {0, 1}, {0, 2}, {1, 2}, {0, 1, 2}}));
}

TEST(SngdSettingsTest, AGraphHasItsVerticesUnlessToldOtherwise) {
  const Space space = SpaceOf(Spins{3});
  const OptionValue edges = NamesOf({{1, 0}, {1, 2}});
  EXPECT_EQ(GivenStatistics(space, {{"graph", edges}}), (Monomials{{0}, {1}, {2}, {0, 1}, {1, 2}}));
  EXPECT_EQ(GivenStatistics(space, {{"graph", edges}, {"hierarchical", {false}}}),
            (Monomials{{0, 1}, {1, 2}}));
}

TEST(SngdSettingsTest, AFixedVariableIsAConstantFactor) {
  using List = std::vector<OptionValue>;
  const Space space =
      Unwrap(Space::Create({{"fixed", Real{7, 7}}, {"on", Choice{2}}, {"x", Bits{2}}}));
  const List given = {{List{Text("x[1]"), Text("fixed"), Text("on")}}, Text("fixed")};
  EXPECT_EQ(GivenStatistics(space, {{"monomials", {given}}}), (Monomials{{1}, {0, 2}}));
}

TEST(SngdSettingsTest, AWrongNameIsPointedAt) {
  EXPECT_THAT(Refusal(3, {{"graph", NamesOf({{0, 1}, {1, 3}})}}),
              IsFieldError("options.graph[1]", "\"x[3]\" is not a variable"));
  EXPECT_THAT(Refusal(3, {{"monomials", NamesOf({{2, 1, 2}})}}),
              IsFieldError("options.monomials[0]", "names \"x[2]\" twice"));
  EXPECT_THAT(Refusal(3, {{"graph", NamesOf({{0, 1, 2}})}, {"sweeps", {5.0}}}),
              IsFieldError("options.graph[0]", "a list of 2 names"));
}

TEST(SngdSettingsTest, RefusesAWrongValueOfEachOptionByName) {
  const Options out_of_range = {{"model", Text("tree")},
                                {"monomials", {std::vector<OptionValue>()}},
                                {"graph", Text("x[0]")},
                                {"hierarchical", {1.0}},
                                {"max_order", {8.0}},
                                {"population", {1.0}},
                                {"memory", {40.5}},
                                {"selection", {0.0}},
                                {"values", Text("logs")},
                                {"gradient", Text("newton")},
                                {"estimator", Text("exact")},
                                {"ridge", {-1.0}},
                                {"learning_rate", {0.0}},
                                {"max_kl", {0.0}},
                                {"cooling", Text("fast")},
                                {"first_temperature", {0.5}},
                                {"sweeps", {0.0}},
                                {"pool", Text("worst")},
                                {"restarts", {-1.0}}};
  for (const auto& [name, value] : out_of_range) {
    for (const OptionValue& wrong : {value, OptionValue{std::nan("")}}) {
      Options options = {{name, wrong}};
      EXPECT_THAT(Refusal(3, options), IsFieldError("options." + name, "but is"));
      options.insert({"model", Text("learned")});
      EXPECT_THAT(Refusal(3, options), IsFieldError("options." + name, "but is"));
    }
  }
}

TEST(SngdSettingsTest, RefusesOptionsThatClashOrWouldDoNothing) {
  const OptionValue edge = NamesOf({{0, 1}});
  const std::vector<std::pair<std::string, Options>> cases = {
      {"graph", {{"graph", edge}, {"monomials", edge}}},
      {"model", {{"graph", edge}, {"model", Text("learned")}}},
      {"hierarchical", {{"hierarchical", {true}}, {"model", Text("transformed")}}},
      {"max_order", {{"max_order", {2.0}}}},
      {"sweeps", {{"sweeps", {5.0}}}},
      {"ridge", {{"ridge", {1.0}}, {"gradient", Text("vanilla")}}},
      {"memory", {{"memory", {10.0}}, {"population", {20.0}}}}};
  for (const auto& [name, options] : cases) {
    EXPECT_THAT(Refusal(3, options), IsFieldError("options." + name, ""));
  }
}

TEST(SngdSettingsTest, RefusesSizesPastTheLimits) {
  Monomial large(30);
  std::iota(large.begin(), large.end(), 0);
  EXPECT_THAT(Refusal(30, {{"monomials", NamesOf({large})}, {"hierarchical", {true}}}),
              IsFieldError("options.monomials", "more than 20000"));
  EXPECT_THAT(Refusal(4001, {{"model", Text("learned")}}),
              IsFieldError("options.model", "at most 4000"));
  EXPECT_THAT(Refusal(2001, {{"estimator", Text("covariance")}}),
              IsFieldError("options.estimator", "at most 2000"));
  EXPECT_THAT(Refusal(2000, {{"memory", {50'001.0}}}), IsFieldError("options.memory", "to 50000"));
}

}  // namespace
}  // namespace natgrad
