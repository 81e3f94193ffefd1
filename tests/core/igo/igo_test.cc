#include "core/igo/igo.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <string>

#include "core/igo/quantile_weights.h"
#include "core/registry.h"
#include "tests/core/driver.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

using testing::DoubleNear;
using testing::Pointwise;
using Numbers = std::vector<double>;

OptionValue Word(const char* word) { return {std::string(word)}; }

std::unique_ptr<Optimizer> BareIgo(const Space& space, const Options& options) {
  OptionReader reader(options);
  std::unique_ptr<Optimizer> igo = Unwrap(MakeIgo({space}, reader));
  EXPECT_THAT(reader.Finish(), IsOk());
  return igo;
}

// Maps a bit's probability and its values in a generation, best first, to the next probability.
using BitRule = std::function<double(double probability, const Numbers& ranked_bits)>;

// The bits are read as a binary number, so only equal points tie.
void ExpectToFollow(const Options& options, int generations, const BitRule& rule) {
  constexpr int kBits = 30;
  const std::unique_ptr<Optimizer> igo = BareIgo(SpaceOf(Bits{kBits}), options);
  Numbers expected(kBits, 0.5);
  Ticket ticket = 0;
  for (int generation = 0; generation < generations; ++generation) {
    std::vector<Point> points;
    while (std::ssize(points) < igo->GenerationSize()) points.push_back(*igo->Propose(++ticket));
    ticket -= std::ssize(points);
    for (const Point& point : points) {
      double value = 0;
      for (const double bit : point) value = 2 * value + bit;
      igo->Observe(++ticket, point, {value});
    }
    std::ranges::sort(points);
    const std::vector<Marginal> marginals = igo->Describe().marginals;
    for (int bit = 0; bit < kBits; ++bit) {
      Numbers ranked_bits;
      for (const Point& point : points) ranked_bits.push_back(point[bit]);
      expected[bit] = rule(expected[bit], ranked_bits);
      ASSERT_NEAR(marginals[bit].probabilities[1], expected[bit], 1e-12) << generation;
    }
  }
  EXPECT_LT(expected[0], 0.2);
}

double ShareOfOnes(const Numbers& ranked_bits, int best) {
  return std::count(ranked_bits.begin(), ranked_bits.begin() + best, 1) / (1.0 * best);
}

TEST(IgoTest, PbilMovesTowardTheBestPoint) {
  ExpectToFollow({{"preset", Word("pbil")}, {"margin", {0.0}}}, 40,
                 [](double p, const Numbers& bits) { return 0.9 * p + 0.1 * bits[0]; });
}

TEST(IgoTest, CompactGaShiftsBitsWhereWinnerAndLoserDiffer) {
  ExpectToFollow({{"preset", Word("compact-ga")}, {"step_size", {1.0 / 50}}}, 150,
                 [](double p, const Numbers& bits) {
                   if (bits.at(0) != bits.at(1)) p += bits[0] == 1 ? 1.0 / 50 : -1.0 / 50;
                   return std::clamp(p, 1.0 / 30, 1 - 1.0 / 30);
                 });
}

TEST(IgoTest, UmdaTakesTheFrequenciesOfTheBetterHalf) {
  ExpectToFollow({{"preset", Word("umda")}, {"population", {40.0}}}, 10,
                 [](double /*p*/, const Numbers& bits) {
                   return std::clamp(ShareOfOnes(bits, 20), 1.0 / 30, 1 - 1.0 / 30);
                 });
}

TEST(IgoTest, CrossEntropySmoothsTheFrequenciesOfTheElite) {
  ExpectToFollow(
      {{"preset", Word("cross-entropy")}, {"population", {80.0}}, {"margin", {0.0}}}, 8,
      [](double p, const Numbers& bits) { return 0.3 * p + 0.7 * ShareOfOnes(bits, 8); });
}

TEST(IgoTest, LevelsTakeTheirFrequenciesAndKeepTheMargin) {
  const Space space = Unwrap(Space::Create({{"fixed", Real{7, 7}}, {"n", Integer{10, 13}}}));
  const std::unique_ptr<Optimizer> igo =
      BareIgo(space, {{"preset", Word("umda")}, {"population", {8.0}}, {"margin", {0.15}}});
  double value = 0;
  for (const double n : {12, 12, 10, 12, 11, 13, 13, 11})
    igo->Observe(kNoTicket, {7, n}, {++value});
  const Distribution distribution = igo->Describe();
  EXPECT_EQ(distribution.center, (Point{7, 12}));
  ASSERT_EQ(distribution.marginals.size(), 1U);
  EXPECT_EQ(distribution.marginals[0].variable, 1);
  // 1/4 and 3/4 stand 0.2 and 0.7 above the floor, and share the 0.8 that it leaves.
  const Numbers expected = {0.05 + 0.8 * 2 / 9, 0.05, 0.05 + 0.8 * 7 / 9, 0.05};
  EXPECT_THAT(distribution.marginals[0].probabilities, Pointwise(DoubleNear(1e-12), expected));

  Numbers frequencies(4);
  for (Ticket ticket = 1; ticket <= 20'000; ++ticket) {
    frequencies.at(igo->Propose(ticket)->at(1) - 10) += 1.0 / 20'000;
  }
  EXPECT_THAT(frequencies, Pointwise(DoubleNear(0.01), expected));
}

TEST(QuantileWeightsTest, TiesShareTheirWeightAndFailuresAreLast) {
  using enum QuantileWeights::Shape;
  const std::vector<Outcome> outcomes = {Outcome::Failure(), {2}, {1}, {2}};
  EXPECT_THAT((QuantileWeights{kTruncation, 0.5}.Of(outcomes)), (Numbers{0, 0.25, 0.5, 0.25}));
  EXPECT_THAT((QuantileWeights{kSigned}.Of(outcomes)), (Numbers{-0.5, 0, 0.5, 0}));
  EXPECT_THAT((QuantileWeights{kLinear}.Of(outcomes)), (Numbers{-0.75, 0, 0.75, 0}));
}

TEST(IgoTest, EveryPresetSolvesBitsAndChoicesWithAnyFleet) {
  std::vector<Parameter> choices;
  choices.reserve(12);
  for (char name = 'a'; name < 'm'; ++name) choices.push_back({std::string(1, name), Choice{6}});
  const auto misses = [](const Point& x) {
    return Outcome{1.0 * x.size() - std::ranges::count(x, 1)};
  };
  for (const char* preset : {"linear", "pbil", "compact-ga", "umda", "cross-entropy"}) {
    for (const Space& space : {SpaceOf(Bits{60}), Unwrap(Space::Create(choices))}) {
      for (const int workers : {1, 50}) {
        Driver driver("igo", {.space = space, .options = {{"preset", Word(preset)}}}, misses);
        driver.Run(2000, workers);
        EXPECT_EQ(driver.best().value, 0) << preset << " with " << workers;
      }
    }
  }
}

TEST(IgoTest, RefusesWhatItCannotDo) {
  EXPECT_THAT(MakeOptimizer("igo", {SpaceOf(Integer{0, 100})}),
              IsFieldError("algorithm", "at most 100 values, but \"x\" has 101"));
  EXPECT_THAT(MakeOptimizer("igo", {SpaceOf(Vector{2})}),
              IsFieldError("algorithm", "\"x[0]\" is continuous"));
  EXPECT_THAT(MakeOptimizer("igo", {.space = SpaceOf(Bits{9}), .options = {{"selection", {0.3}}}}),
              IsFieldError("options.selection", "needs the preset"));
}

}  // namespace
}  // namespace natgrad
