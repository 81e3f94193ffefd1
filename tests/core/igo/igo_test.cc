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

// Maps a level's probability to the next. `hits` says which points of a generation had that level,
// best first.
using LevelRule = std::function<double(double probability, const std::vector<bool>& hits)>;

// A point is read as the digits of its value, so only equal points tie.
std::vector<Point> RunGeneration(Optimizer& igo, int levels, Ticket& ticket) {
  std::vector<Point> points;
  while (std::ssize(points) < igo.GenerationSize()) points.push_back(*igo.Propose(++ticket));
  ticket -= std::ssize(points);
  for (const Point& point : points) {
    double value = 0;
    for (const double digit : point) value = levels * value + digit;
    igo.Observe(++ticket, point, {value});
  }
  std::ranges::sort(points);
  return points;
}

constexpr int kDigits = 24;

void ExpectToFollow(int levels, const Options& options, int generations, const LevelRule& rule) {
  std::vector<Parameter> digits(kDigits, {"", Choice{levels}});
  for (char name = 'a'; Parameter & digit : digits) digit.name = name++;
  const std::unique_ptr<Optimizer> igo = BareIgo(Unwrap(Space::Create(digits)), options);
  std::vector expected(kDigits, Numbers(levels, 1.0 / levels));
  Ticket ticket = 0;
  for (int generation = 0; generation < generations; ++generation) {
    const std::vector<Point> ranked = RunGeneration(*igo, levels, ticket);
    const std::vector<Marginal> marginals = igo->Describe().marginals;
    for (int digit = 0; digit < kDigits; ++digit) {
      for (int level = 0; level < levels; ++level) {
        std::vector<bool> hits(ranked.size());
        for (size_t i = 0; i < hits.size(); ++i) hits[i] = ranked[i][digit] == level;
        expected[digit][level] = rule(expected[digit][level], hits);
      }
      ASSERT_THAT(marginals[digit].probabilities, Pointwise(DoubleNear(1e-12), expected[digit]))
          << levels << " levels, generation " << generation;
    }
  }
  EXPECT_GT(expected[0][0], 0.8);
}

// Bernoulli and categorical variables without a margin, and Bernoulli variables with the default.
void ExpectTextbookUpdate(Options options, int generations, const LevelRule& rule) {
  ExpectToFollow(2, options, generations, [&](double p, const std::vector<bool>& hits) {
    return std::clamp(rule(p, hits), 1.0 / kDigits, 1 - 1.0 / kDigits);
  });
  options["margin"] = {0.0};
  for (const int levels : {2, 4}) ExpectToFollow(levels, options, generations, rule);
}

double ShareAmongBest(const std::vector<bool>& hits, int best) {
  return std::count(hits.begin(), hits.begin() + best, true) / (1.0 * best);
}

TEST(IgoTest, PbilMovesTowardTheBestPoint) {
  ExpectTextbookUpdate({{"preset", Word("pbil")}}, 40, [](double p, const auto& hits) {
    return 0.9 * p + 0.1 * ShareAmongBest(hits, 1);
  });
}

TEST(IgoTest, CompactGaShiftsFromTheLoserToTheWinner) {
  ExpectTextbookUpdate(
      {{"preset", Word("compact-ga")}, {"learning_rate", {1.0 / 64}}}, 200,
      [](double p, const auto& hits) { return p + (int{hits.at(0)} - int{hits.at(1)}) / 64.0; });
}

TEST(IgoTest, UmdaTakesTheFrequenciesOfTheBetterHalf) {
  ExpectTextbookUpdate({{"preset", Word("umda")}, {"population", {40.0}}}, 10,
                       [](double /*p*/, const auto& hits) { return ShareAmongBest(hits, 20); });
}

TEST(IgoTest, CrossEntropySmoothsTheFrequenciesOfTheElite) {
  ExpectTextbookUpdate(
      {{"preset", Word("cross-entropy")}, {"population", {80.0}}}, 8,
      [](double p, const auto& hits) { return 0.3 * p + 0.7 * ShareAmongBest(hits, 8); });
}

TEST(IgoTest, LevelsTakeTheirFrequenciesAndKeepTheMargin) {
  const Space space = Unwrap(Space::Create({{"fixed", Real{7, 7}}, {"n", Integer{10, 13}}}));
  const std::unique_ptr<Optimizer> igo =
      BareIgo(space, {{"preset", Word("umda")}, {"population", {8.0}}, {"margin", {0.15}}});
  double value = 0;
  for (const double n : {12, 12, 10, 12, 11, 13, 13, 11}) igo->Import({7, n}, {++value});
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
  EXPECT_THAT(MakeOptimizer("igo", {SpaceOf(Vector{501})}),
              IsFieldError("algorithm", "at most 500 dimensions"));
  EXPECT_THAT(MakeOptimizer("igo", {.space = SpaceOf(Integer{0, 100}),
                                    .options = {{"preset", Word("pbil")}}}),
              IsFieldError("options.preset", "rank-mu"));
  EXPECT_THAT(MakeOptimizer("igo", {.space = SpaceOf(Bits{9}), .options = {{"selection", {0.3}}}}),
              IsFieldError("options.selection", "needs the preset"));
  const Options wrong = {{"preset", Word("ga")},
                         {"population", {1.0}},
                         {"learning_rate", {1.5}},
                         {"selection", {1.0}},
                         {"margin", {0.6}}};
  for (const auto& option : wrong) {
    EXPECT_THAT(MakeOptimizer("igo", {.space = SpaceOf(Bits{9}), .options = {option}}),
                IsFieldError("options." + option.first, "but is"));
  }
}

}  // namespace
}  // namespace natgrad
