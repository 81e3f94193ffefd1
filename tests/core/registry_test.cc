#include "core/registry.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "core/support/option_reader.h"
#include "tests/core/driver.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

TEST(RegistryTest, AutoChoosesByTheFreeVariables) {
  const Space boolean =
      Unwrap(Space::Create({{"a", Spins{3}}, {"b", Choice{2}}, {"fixed", Real{1, 1}}}));
  EXPECT_EQ(ResolveAlgorithm("auto", {boolean}), "boolean-portfolio");
  EXPECT_EQ(ResolveAlgorithm("auto", {SpaceOf(Bits{4001})}), "annealing");
  EXPECT_EQ(ResolveAlgorithm("auto", {SpaceOf(Choice{3})}), "real-portfolio");
  EXPECT_EQ(ResolveAlgorithm("auto", {SpaceOf(Real{0, 1})}), "real-portfolio");
  EXPECT_EQ(ResolveAlgorithm("auto", {.space = SpaceOf(Real{0, 1}), .noisy = true}),
            "real-portfolio");
  EXPECT_EQ(ResolveAlgorithm("auto", {SpaceOf(Vector{1001})}), "sep-cma-es");
  EXPECT_EQ(ResolveAlgorithm("random", {boolean}), "random");
}

TEST(RegistryTest, AutoTakesRulesAndOthersRefuseThemByName) {
  const Space bits = RuledSpace({{"x", Bits{8}}}, {"sum(x) == 3"});
  const Space blend = SpaceOf(Mixture{3});
  EXPECT_EQ(ResolveAlgorithm("auto", {bits}), "real-portfolio");
  EXPECT_EQ(ResolveAlgorithm("auto", {RuledSpace({{"x", Bits{65}}}, {"sum(x) == 3"})}),
            "annealing");
  EXPECT_EQ(ResolveAlgorithm("auto", {blend}), "real-portfolio");
  EXPECT_THAT(MakeOptimizer("sngd", {bits}), IsFieldError("algorithm", "sngd takes no rules"));
  EXPECT_THAT(MakeOptimizer("pso", {blend}), IsFieldError("algorithm", "pso takes no rules"));
  EXPECT_THAT(MakeOptimizer("auto", {RuledSpace({{"x", Bits{8}}}, {"sum(x) == 9"})}),
              IsFieldError("rules", "cannot be met"));
}

TEST(RegistryTest, EachAlgorithmRefusesTheWrongNumberOfObjectivesByName) {
  const Problem one{SpaceOf(Bits{8})};
  const Problem three{.space = one.space, .thresholds = {1, kInfinity, kInfinity}};
  EXPECT_EQ(ResolveAlgorithm("auto", three), "front-portfolio");
  const std::vector<std::string> for_fronts = {"como-cma-es", "como-igo", "front-portfolio"};
  const std::vector<std::string> designs = {"grid", "latin-hypercube", "random", "sobol"};
  for (const std::string& name : for_fronts) {
    EXPECT_THAT(MakeOptimizer(name, three), IsOk());
    EXPECT_THAT(MakeOptimizer(name, one), IsFieldError("algorithm", name + " needs 2 to 6"));
  }
  for (const std::string& name : AlgorithmNames()) {
    if (std::ranges::count(designs, name) > 0) {
      EXPECT_THAT(MakeOptimizer(name, three), IsOk());
    } else {
      EXPECT_THAT(MakeOptimizer(name, three),
                  IsFieldError("algorithm", name + " takes one objective, but there are 3"));
    }
  }
  EXPECT_THAT(MakeOptimizer("como-igo", {.space = SpaceOf(Real{0, 1}), .thresholds = {1, 1}}),
              IsFieldError("algorithm", "como-igo"));
}

TEST(RegistryTest, AnUnknownNameListsTheKnownOnes) {
  EXPECT_THAT(MakeOptimizer("magic", {SpaceOf(Bits{2})}), IsFieldError("algorithm", "random"));
}

TEST(OptionReaderTest, ReadsEachType) {
  const Options options = {{"a", {0.5}}, {"b", {3.0}}, {"c", {true}}, {"d", {std::string("y")}}};
  OptionReader reader(options);
  EXPECT_EQ(reader.Number("a", 0, 0.5), 0.5);
  EXPECT_EQ(reader.WholeNumber("b", 3, 9), 3);
  EXPECT_EQ(reader.Flag("c"), true);
  EXPECT_THAT(reader.Finish(), IsFieldError("options.d", "the options are a, b, c"));
  EXPECT_EQ(reader.OneOf("d", {"x", "y"}), "y");
  EXPECT_EQ(reader.Number("absent", 0, 1), std::nullopt);
  EXPECT_THAT(reader.Finish(), IsOk());
}

TEST(OptionReaderTest, AWrongValueGivesTheRuleAndTheValue) {
  const std::vector<std::pair<OptionValue, std::string>> cases = {
      {{std::nan("")}, "nan"},
      {{2.5}, "2.5"},
      {{10.0}, "10"},
      {{true}, "true"},
      {{std::string("3\n")}, R"("3\n")"}};
  for (const auto& [value, text] : cases) {
    const Options options = {{"n", value}};
    OptionReader reader(options);
    EXPECT_EQ(reader.WholeNumber("n", 1, 9), std::nullopt);
    EXPECT_THAT(reader.Finish(), IsFieldError("options.n", "from 1 to 9, but is " + text));
  }
  const Options options = {{"x", {std::nan("")}}};
  EXPECT_EQ(OptionReader(options).Number("x", 0, 1), std::nullopt);
}

TEST(OptionReaderTest, ReadsListsOfNamesAndPointsAtAWrongElement) {
  using List = std::vector<OptionValue>;
  const OptionValue name{std::string("a")};
  const OptionValue pair{List{name, {std::string("b")}}};
  const Options options = {{"x", {List{pair, name}}}};
  EXPECT_EQ(OptionReader(options).NameLists("x", 2, 1, 2),
            (std::vector<std::vector<std::string>>{{"a", "b"}, {"a"}}));

  const auto error_of = [](const OptionValue& value) {
    const Options wrong = {{"x", value}};
    OptionReader reader(wrong);
    EXPECT_EQ(reader.NameLists("x", 2, 2, 2), std::nullopt);
    return reader.Finish();
  };
  EXPECT_THAT(error_of(name), IsFieldError("options.x", "1 to 2 lists of names, but is \"a\""));
  EXPECT_THAT(error_of({List{pair, pair, pair}}), IsFieldError("options.x", "is a list of 3"));
  EXPECT_THAT(error_of({List{pair, name}}), IsFieldError("options.x[1]", "a list of 2 names"));
  EXPECT_THAT(error_of({List{pair, {List{name, {4.0}}}}}),
              IsFieldError("options.x[1][1]", "must be a name, but is 4"));
}

}  // namespace
}  // namespace natgrad
