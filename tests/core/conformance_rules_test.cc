// Rules, mixtures and conditions, for every algorithm. The driver checks each point against them.
#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "core/registry.h"
#include "tests/core/conformance.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

// Those of the spaces that the algorithm accepts. It must refuse the others by its name.
std::vector<Space> AcceptedWithRules(const std::string& algorithm, std::vector<Space> spaces) {
  std::erase_if(spaces, [&](const Space& space) {
    const absl::Status status = MakeOptimizer(algorithm, {space}).status();
    if (!status.ok()) {
      EXPECT_THAT(status, IsFieldError("algorithm", algorithm));
    }
    return !status.ok();
  });
  return spaces;
}

std::vector<Space> LargeRuledSpaces(const std::string& algorithm) {
  return AcceptedWithRules(
      algorithm,
      {RuledSpace({{"x", Bits{24}}, {"extra", Bits{3}, {}, "x[0] == 1"}}, {"sum(x) == 6"}),
       RuledSpace({{"blend", Mixture{3}},
                   {"solver", Choice{3}},
                   {"omega", Real{1, 2}, {}, "solver == 1"},
                   {"gain", Real{1, 100, true}, {2}},
                   {"turns", Integer{1, 9}}},
                  {"gain * omega <= 20", "turns + gain <= 30", "blend[0] <= blend[1]"})});
}

TEST_P(Conformance, KeepsTheRulesWithManyWorkersNoiseAndRounding) {
  const int budget = Affordable(240);
  for (const Space& space : LargeRuledSpaces(GetParam())) {
    for (const bool noisy : {false, true}) {
      const Problem problem{
          .space = space, .noisy = noisy, .grids = GridsOf(space, {.decimals = 3})};
      Driver driver(GetParam(), problem, WithNoise(Bowl(space), noisy ? 1 : 0));
      driver.optimizer().SetBudget(budget);
      driver.Run(budget, noisy ? 3 : 30);
      EXPECT_EQ(std::ssize(driver.points()), budget);
      EXPECT_TRUE(noisy || std::set(driver.points().begin(), driver.points().end()).size() ==
                               driver.points().size());
      if (const std::optional<Point> center = driver.optimizer().Describe().center) {
        EXPECT_TRUE(driver.IsAllowed(*center));
      }
    }
  }
}

TEST_P(Conformance, ResumesExactlyWithRules) {
  for (const Space& space : LargeRuledSpaces(GetParam())) {
    // Making the allowed points once spares each of the many restarts that work.
    const Problem problem{.space = space, .allowed = Unwrap(AllowedPoints::Create(space, {}, 0))};
    ExpectExactResume(problem, Bowl(space), Learns() ? Affordable(150) : 6);
  }
}

TEST_P(Conformance, GenerationsWithRulesDoNotDependOnWorkers) {
  for (const Space& space : LargeRuledSpaces(GetParam())) {
    const auto points = [&](int workers) {
      Driver driver = Start({.space = space, .generational = true});
      driver.optimizer().SetBudget(Affordable(150));
      driver.Run(Affordable(150), workers);
      return driver.points();
    };
    EXPECT_TRUE(points(1) == points(50));
  }
}

TEST_P(Conformance, TriesEachAllowedPointOnce) {
  // Two of six bits, and one more bit in the five cases that have the first.
  const Space space =
      RuledSpace({{"x", Bits{6}}, {"y", Bits{1}, {}, "x[0] == 1"}}, {"sum(x) == 2"});
  if (AcceptedWithRules(GetParam(), {space}).empty()) GTEST_SKIP();
  Driver driver = Start({space});
  driver.optimizer().SetBudget(100);
  driver.Import({1, 1, 1, 1, 1, 1, 1});  // It breaks the rule, and does not count.
  driver.Import({0, 1, 1, 0, 0, 0, 0});
  driver.Import({0, 1, 1, 0, 0, 0, 1});  // It differs from the last only where it is inactive.
  driver.Advance(5, 5);
  driver.Withdraw();
  driver.Run(100, 3);
  EXPECT_EQ(driver.points().size(), 20U);
  EXPECT_EQ(driver.optimizer().Converged().value().reason, Convergence::Reason::kExhausted);
  EXPECT_EQ(driver.optimizer().Converged()->message, "all 20 allowed points have been tried");
}

TEST_P(Conformance, ReachesAnOptimumOnARulesBoundary) {
  if (!Learns()) GTEST_SKIP();
  for (const Space& space :
       AcceptedWithRules(GetParam(), {RuledSpace({{"x", Vector{4, {-5}, {5}}}}, {"sum(x) <= 2"}),
                                      RuledSpace({{"x", Mixture{4}}}),
                                      RuledSpace({{"x", Bits{30}}}, {"sum(x) <= 2"})})) {
    // The nearest point to 1, 2, 3, ... has the last bits, or the last share, or each less by 2.
    Driver driver(GetParam(), {space}, [](const Point& x) {
      Outcome outcome;
      for (size_t i = 0; i < x.size(); ++i) outcome.value += std::pow(x[i] - (i + 1.0), 2);
      return outcome;
    });
    driver.optimizer().SetBudget(2000);
    const double best = space.discrete() ? 9455 - 59 - 57 : space.variable(0).lower() < 0 ? 16 : 23;
    for (int total = 50;
         total <= 2000 && (driver.best().failed || driver.best().value > best + 1e-6);
         total += 50) {
      driver.Run(total, 2);
    }
    EXPECT_NEAR(driver.best().value, best, 1e-6);
  }
}

}  // namespace
}  // namespace natgrad
