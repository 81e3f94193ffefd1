// How well the searches for several objectives find fronts whose hypervolume is known.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>

#include "core/local/planning/evidence.h"
#include "core/pareto/hypervolume.h"
#include "core/pareto/search/como_cma_es.h"
#include "core/pareto/search/front_kernel.h"
#include "core/registry.h"
#include "core/support/archive.h"
#include "tests/core/conformance.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

// Runs an algorithm, and keeps the objectives of its feasible results.
class FrontStudy {
 public:
  FrontStudy(const std::string& algorithm, const Problem& problem, const Objective& objective)
      : driver_(algorithm, problem, [this, objective](const Point& x) {
          const Outcome outcome = objective(x);
          if (outcome.feasible()) results_.push_back(outcome.Values());
          return outcome;
        }) {}

  FrontStudy& Run(int budget, int workers = 1) {
    driver_.optimizer().SetBudget(budget);
    driver_.Run(budget, workers);
    return *this;
  }

  double Volume(const Values& reference) const { return Hypervolume(results_, reference); }
  Driver& driver() { return driver_; }
  const std::vector<Values>& results() const { return results_; }

 private:
  std::vector<Values> results_;
  Driver driver_;
};

Problem Box(int size, int objectives = 2) {
  return WithObjectives(objectives, {SpaceOf(Vector{size, {-2}, {3}})});
}

// The mean squared distances from 0 and from 1. The front is (t^2, (1 - t)^2).
Outcome TwoSpheres(const Point& x) {
  Outcome outcome{.other_values = {0}};
  for (const double number : x) {
    outcome.value += number * number / x.size();
    outcome.other_values[0] += (number - 1) * (number - 1) / x.size();
  }
  return outcome;
}
constexpr double kTwoSpheresVolume = 5.0 / 6;  // Up to (1, 1).

TEST(FrontModelsTest, FillAFrontInFewEvaluationsWhateverTheWorkersAndTheUnits) {
  for (const int workers : {1, 8}) {
    FrontStudy study("auto", Box(4), [](const Point& x) {
      Outcome outcome = TwoSpheres(x);
      outcome.value = 1e9 * outcome.value - 1e9;
      outcome.other_values[0] *= 1e-9;
      return outcome;
    });
    EXPECT_GT(study.Run(80, workers).Volume({0, 1e-9}), kTwoSpheresVolume - 0.025) << workers;
  }
}

TEST(FrontModelsTest, FollowAConstraintFromAnInfeasibleStartBesideFailures) {
  // Outside a circle of radius 1. The middle of the space is inside it, and one corner fails.
  FrontStudy study("auto", WithObjectives(2, {SpaceOf(Vector{2, {0}, {1.2}})}), [](const Point& x) {
    if (x[0] > 0.9 && x[1] > 0.9) return Outcome::Failure();
    return Outcome{
        .value = x[0], .constraints = {1 - x[0] * x[0] - x[1] * x[1]}, .other_values = {x[1]}};
  });
  EXPECT_GT(study.Run(80).Volume({1, 1}), 0.92 * (1 - std::numbers::pi / 4));
}

TEST(FrontModelsTest, StayWithinThresholdsUnlessThoseAreOutOfReach) {
  Problem problem = Box(3);
  problem.thresholds = {0.1, 0.6};
  FrontStudy focused("auto", problem, TwoSpheres);
  const auto is_within = [&](const Values& values) { return Covers(values, problem.thresholds); };
  EXPECT_GT(std::ranges::count_if(focused.Run(70).results(), is_within), 25);

  problem.thresholds = {-1, -1};
  FrontStudy out_of_reach("auto", problem, TwoSpheres);
  EXPECT_GT(out_of_reach.Run(70).Volume({1, 1}), kTwoSpheresVolume - 0.05);
}

TEST(FrontModelsTest, DoNotChaseAnObjectiveBelowItsLeastPossibleValue) {
  FrontStudy study("auto", WithObjectives(2, {SpaceOf(Vector{3, {0}, {1}})}), [](const Point& x) {
    const double overshoot = std::max(x[0] - 0.3, 0.0) * (1 + x[1]);
    return Outcome{.value = overshoot, .other_values = {1 - x[0] + x[2] * x[2]}};
  });
  const auto is_zero = [](const Values& values) { return values[0] == 0; };
  EXPECT_LT(std::ranges::count_if(study.Run(70).results(), is_zero), 20);
  // The front is the line from (0, 0.7) to (0.7, 0).
  EXPECT_GT(study.Volume({0.7, 0.7}), 0.94 * 0.7 * 0.7 / 2);
}

TEST(FrontModelsTest, FindThePartOfTheFrontOfEachChoice) {
  const Space space = Unwrap(Space::Create({{"x", Real{0, 1}}, {"kind", Choice{3}}}));
  FrontStudy study("auto", WithObjectives(2, {space}), [](const Point& x) {
    const double along = (x[1] + x[0]) / 3;
    return Outcome{.value = along, .other_values = {1 - along}};
  });
  EXPECT_GT(study.Run(50).Volume({1, 1}), 0.48);
}

TEST(FrontModelsTest, SeePastAPenaltyInOneObjective) {
  FrontStudy study("auto", Box(3), [](const Point& x) {
    Outcome outcome = TwoSpheres(x);
    if (std::ranges::max(x) > 1.2) outcome.other_values[0] = 1e9;
    return outcome;
  });
  EXPECT_GT(study.Run(80).Volume({1, 1}), kTwoSpheresVolume - 0.03);
}

TEST(FrontModelsTest, TakeNoTiedEndOfTheFrontForAPenalty) {
  Evidence evidence(/*noisy=*/false);
  const Outcome end{.value = 1, .other_values = {0}};
  evidence.Add(kNoTicket, {0}, {.value = 0, .other_values = {1}});
  for (const double x : {1, 2}) evidence.Add(kNoTicket, {x}, end);
  EXPECT_FALSE(evidence.IsUnusable(end));
  const Outcome dominated{.value = 5, .other_values = {5}};
  for (const double x : {3, 4}) evidence.Add(kNoTicket, {x}, dominated);
  EXPECT_TRUE(evidence.IsUnusable(dominated));
}

TEST(FrontModelsTest, ModelTheOnlyFeasibleResultAmongManyAtItsPoint) {
  Problem problem = Box(1);
  problem.noisy = true;
  const auto optimizer = Unwrap(MakeOptimizer("auto", problem));
  for (int i = 0; i <= 200; ++i) {
    const double excess = i < 200 ? 1 + i : -1;
    optimizer->Import({0.5},
                      {.value = 1.0 * i, .constraints = {excess}, .other_values = {-1.0 * i}});
  }
  for (Ticket ticket = 1; ticket <= 3; ++ticket) EXPECT_TRUE(optimizer->Propose(ticket));
}

TEST(FrontModelsTest, KeepTheFrontOfMoreImportsThanTheyRemember) {
  // Every hundredth result is on the front.
  Evidence evidence(/*noisy=*/false);
  for (int i = 0; i <= Evidence::kCapacity; ++i) {
    const double share = static_cast<double>(i) / Evidence::kCapacity;
    evidence.Add(kNoTicket, {share, 0},
                 {.value = share, .other_values = {i % 100 == 0 ? -share : 1}});
  }
  const auto is_member = [](const StepResult& result) {
    return result.outcome.other_values[0] <= 0;
  };
  EXPECT_EQ(std::ranges::count_if(evidence.results(), is_member), Evidence::kCapacity / 100 + 1);
  EXPECT_EQ(evidence.results().size(), Evidence::kCapacity / 2U);
}

TEST(ComoCmaEsTest, FillsAFrontWhateverTheWorkersAndTheUnits) {
  for (const int workers : {1, 8, 60}) {
    FrontStudy study("como-cma-es", Box(5), [](const Point& x) {
      Outcome outcome = TwoSpheres(x);
      outcome.value = 1e9 * outcome.value - 1e9;
      outcome.other_values[0] *= 1e-9;
      return outcome;
    });
    EXPECT_GT(study.Run(2000, workers).Volume({0, 1e-9}), kTwoSpheresVolume - 0.005) << workers;
  }
}

TEST(ComoCmaEsTest, FindsAConcaveFrontOfThreeObjectives) {
  // DTLZ2, whose front is an eighth of the unit sphere.
  const Problem problem = WithObjectives(3, {SpaceOf(Vector{6, {0}, {1}})});
  FrontStudy study("como-cma-es", problem, [](const Point& x) {
    double radius = 1;
    for (size_t i = 2; i < x.size(); ++i) radius += std::pow(x[i] - 0.3, 2);
    const double up = x[0] * std::numbers::pi / 2;
    const double around = x[1] * std::numbers::pi / 2;
    return Outcome{.value = radius * std::sin(up),
                   .other_values = {radius * std::cos(up) * std::cos(around),
                                    radius * std::cos(up) * std::sin(around)}};
  });
  EXPECT_GT(study.Run(2500).Volume({1, 1, 1}), 0.88 * (1 - std::numbers::pi / 6));
}

TEST(FrontKernelTest, EndsAtOnceWhenItsGainsAreFarBelowTheFrontsExtent) {
  const Problem single{SpaceOf(Vector{2, {0}, {1}})};
  const como::KernelFactory make_run = [&](const como::KernelStart& /*start*/) {
    return Unwrap(MakeOptimizer("random", single));
  };
  como::FrontArchive archive({kInfinity, kInfinity});
  archive.Add({0, 0}, {.value = 0.5, .other_values = {1}});
  archive.Add({1, 1}, {.value = 1, .other_values = {0}});
  const auto ends_after = [&](const Values& values) {
    como::FrontKernel kernel(make_run, {.population = 10}, {}, archive);
    Ticket ticket = 0;
    for (const double value : values) {
      const Point point = kernel.Propose(++ticket).value();
      kernel.Observe(ticket, point, {.value = value, .other_values = {1}});
    }
    return kernel.Review(archive, /*tolerance=*/0, /*trailing_tolerance=*/0);
  };
  EXPECT_TRUE(ends_after({1e-17, 0.3, 1e-25, 1e-33}));
  EXPECT_FALSE(ends_after({1e-3, 0.3, 1e-5, 1e-7}));
  EXPECT_FALSE(ends_after({0, 0, 0, 0}));
}

TEST(ComoCmaEsTest, FollowsAFrontAlongAConstraintOrARuleBesideFailures) {
  // Outside the unit circle. The points beyond (1, 1) fail.
  const Space ruled = RuledSpace({{"x", Vector{2, {0}, {2}}}}, {"x[0]^2 + x[1]^2 >= 1"});
  for (const Space& space : {SpaceOf(Vector{2, {0}, {2}}), ruled}) {
    FrontStudy study("como-cma-es", WithObjectives(2, {space}), [](const Point& x) {
      if (x[0] > 1 && x[1] > 1) return Outcome::Failure();
      const double inside = 1 - 1e-6 - x[0] * x[0] - x[1] * x[1];
      return Outcome{.value = x[0], .constraints = {inside}, .other_values = {x[1]}};
    });
    EXPECT_GT(study.Run(1200).Volume({1, 1}), 0.96 * (1 - std::numbers::pi / 4));
  }
}

TEST(ComoCmaEsTest, FindsThePartOfTheFrontOfEachChoice) {
  const Space space = Unwrap(Space::Create(
      {{"x", Real{0, 1}}, {"y", Real{0, 1}}, {"n", Integer{0, 20}}, {"kind", Choice{4}}}));
  FrontStudy study("como-cma-es", WithObjectives(2, {space}), [](const Point& x) {
    // The front is the line from (0, 1) to (1, 0), and each kind reaches a quarter of it.
    const double along = (x[3] + x[0]) / 4;
    const double loss = std::pow(x[1] - 0.2 * x[3], 2) + std::abs(x[2] - 7) / 20;
    return Outcome{.value = along + loss, .other_values = {1 - along + loss}};
  });
  EXPECT_GT(study.Run(1500).Volume({1, 1}), 0.49);
}

TEST(ComoCmaEsTest, FollowsAnArcOfASphere) {
  const Problem problem = WithObjectives(2, {SpaceOf(Curved{Curved::Kind::kSphere, 4})});
  FrontStudy study("como-cma-es", problem,
                   [](const Point& x) { return Outcome{.value = x[0], .other_values = {x[1]}}; });
  EXPECT_GT(study.Run(1000).Volume({0, 0}), 0.99 * std::numbers::pi / 4);
}

TEST(ComoCmaEsTest, ThresholdsConcentrateTheSearch) {
  const Values thresholds = {0.1, 0.6};
  Problem focused = Box(5);
  focused.thresholds = thresholds;
  const auto count_within = [&](const Problem& problem) {
    FrontStudy study("como-cma-es", problem, TwoSpheres);
    return std::ranges::count_if(study.Run(1200).results(),
                                 [&](const Values& values) { return Covers(values, thresholds); });
  };
  EXPECT_GT(count_within(focused), 4 * count_within(Box(5)));

  focused.thresholds = {-1, -1};
  FrontStudy out_of_reach("como-cma-es", focused, TwoSpheres);
  EXPECT_GT(out_of_reach.Run(1200).Volume({1, 1}), kTwoSpheresVolume - 0.01);
}

TEST(ComoCmaEsTest, GoesOnFromImportedResults) {
  FrontStudy earlier("como-cma-es", Box(8), TwoSpheres);
  FrontStudy warm("como-cma-es", Box(8), TwoSpheres);
  FrontStudy cold("como-cma-es", Box(8), TwoSpheres);
  for (const Point& point : earlier.Run(300).driver().points()) warm.driver().Import(point);
  const Distribution start = warm.driver().optimizer().Describe();
  EXPECT_LT(std::ranges::max(start.gaussian.value().standard_deviations), 0.5);
  EXPECT_EQ(start.results_used, 300);
  const auto loss = [](const FrontStudy& study) {
    return kTwoSpheresVolume - study.Volume({1, 1});
  };
  EXPECT_LT(loss(warm.Run(300)), 0.6 * std::min(loss(earlier), loss(cold.Run(300))));
}

TEST(ComoCmaEsTest, ApproachesTheTrueFrontUnderNoise) {
  Problem problem = Box(5);
  problem.noisy = true;
  FrontStudy noisy("como-cma-es", problem, WithNoise(TwoSpheres, 0.03));
  std::vector<Values> truths;
  for (const Point& x : noisy.Run(2000).driver().points()) truths.push_back(TwoSpheres(x).Values());
  EXPECT_GT(Hypervolume(truths, {1, 1}), kTwoSpheresVolume - 0.03);
}

TEST(ComoCmaEsTest, TakesThousandsOfVariables) {
  FrontStudy study("como-cma-es", Box(5000), TwoSpheres);
  study.Run(200, 4);
  EXPECT_LT(study.driver().best().value, study.results().front()[0]);
  EXPECT_LT(Archive::Size(study.driver().optimizer()), 30'000'000U);
}

TEST(ComoCmaEsTest, ItsStateStopsGrowing) {
  const Problem problem = Box(1);
  OptionReader options(problem.options);
  const auto search = Unwrap(MakeComoCmaEs(problem, options));
  search->SetBudget(1'000'000);
  size_t halfway = 0;
  for (Ticket ticket = 1; ticket <= 5000; ++ticket) {
    // Every result is on the front.
    const Point x = search->Propose(ticket).value();
    search->Observe(ticket, x, {.value = x[0], .other_values = {-x[0]}});
    if (ticket == 2500) halfway = Archive::Size(*search);
  }
  EXPECT_LT(Archive::Size(*search), 1.2 * halfway);
}

// Leading ones against trailing zeros. The front has the n + 1 points whose sum is n.
Outcome LeadingOnesTrailingZeros(const Point& x) {
  const double ones = std::ranges::find(x, 0) - x.begin();
  const double zeros = std::find(x.rbegin(), x.rend(), 1) - x.rbegin();
  return {.value = -ones, .other_values = {-zeros}};
}

TEST(ComoIgoTest, FindsEveryPointOfAFront) {
  for (const int workers : {1, 16}) {
    FrontStudy study("como-igo", WithObjectives(2, {SpaceOf(Bits{20})}), LeadingOnesTrailingZeros);
    EXPECT_EQ(study.Run(3000, workers).Volume({1, 1}), 21 * 22 / 2);
    EXPECT_EQ(study.driver().optimizer().Describe().marginals.size(), 20U);
  }
}

TEST(FrontSearchTest, StopsWithoutABudgetAndGoesOnWithOne) {
  Problem noisy = Box(3);
  noisy.noisy = true;
  const Problem six = Box(3, kMaxObjectives);
  const Objective infeasible = [](const Point& x) {
    return Outcome{.constraints = {1 + TwoSpheres(x).value}, .other_values = {0}};
  };
  const std::vector<std::tuple<std::string, Problem, Objective>> cases = {
      {"como-cma-es", Box(3), TwoSpheres},
      {"como-cma-es", Box(3), infeasible},
      {"como-cma-es", noisy, WithNoise(TwoSpheres, 0.1)},
      {"como-cma-es", six, Bowls(six.space, kMaxObjectives)},
      {"como-igo", WithObjectives(2, {SpaceOf(Bits{14})}), LeadingOnesTrailingZeros}};
  for (const auto& [algorithm, problem, objective] : cases) {
    Driver driver(algorithm, problem, objective);
    driver.Run(10'000);
    EXPECT_EQ(driver.optimizer().Converged().value().reason, Convergence::Reason::kConverged);
    EXPECT_GT(driver.points().size(), 300U);
    driver.optimizer().SetBudget(12'000);
    EXPECT_TRUE(driver.Ask());
  }
}

}  // namespace
}  // namespace natgrad
