// The contract of an optimizer with several objectives, for every algorithm that takes them.
#include <gmock/gmock.h>

#include <array>
#include <cfloat>
#include <cmath>
#include <set>

#include "core/registry.h"
#include "core/space/formulas/rules.h"
#include "core/support/archive.h"
#include "tests/core/conformance.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

class FrontConformance : public Conformance {
 protected:
  // A problem for each space that the algorithm accepts. They have 2, 3, 6, 2, ... objectives.
  static std::vector<Problem> ProblemsOn(const std::vector<Space>& spaces) {
    std::vector<Problem> problems;
    for (const Space& space : spaces) {
      const int objectives = std::array{2, 3, kMaxObjectives}[problems.size() % 3];
      Problem problem = WithObjectives(objectives, {space});
      if (!space.rules().empty()) problem.allowed = Unwrap(AllowedPointsOf(problem));
      const absl::Status status = MakeOptimizer(GetParam(), problem).status();
      if (status.ok()) {
        problems.push_back(std::move(problem));
      } else {
        EXPECT_THAT(status, IsFieldError("algorithm", GetParam()));
      }
    }
    EXPECT_FALSE(problems.empty());
    return problems;
  }

  static std::vector<Problem> LargeProblems() {
    std::vector<Space> spaces = SpacesOfEverySort();
    spaces.push_back(
        RuledSpace({{"x", Bits{24}}, {"extra", Bits{3}, {}, "x[0] == 1"}}, {"sum(x) == 6"}));
    spaces.push_back(RuledSpace({{"blend", Mixture{3}},
                                 {"solver", Choice{3}},
                                 {"omega", Real{1, 2}, {}, "solver == 1"},
                                 {"gain", Real{1, 100, true}, {2}}},
                                {"gain * omega <= 20"}));
    return ProblemsOn(spaces);
  }

  static std::vector<Problem> PlainProblems() {
    return ProblemsOn({SpaceOf(Vector{3, {-5}, {5}}), SpaceOf(Bits{20})});
  }

  // The length of a run in which kernels end and others begin. The models of front-portfolio take
  // milliseconds for each step, and a design has nothing to show in a long run.
  static int Length() { return GetParam().starts_with("como") ? 500 : 24; }

  static Objective BowlsOf(const Problem& problem) {
    return Bowls(problem.space, problem.thresholds.size());
  }

  // One result in five fails, and about half of the others are infeasible.
  static Objective TroubledBowlsOf(const Problem& problem) {
    return [bowls = BowlsOf(problem)](const Point& x) {
      Outcome outcome = bowls(x);
      if (std::sin(1e3 * outcome.value + 2) > 0.8) return Outcome::Failure();
      outcome.constraints = {outcome.value - outcome.other_values[0], -1};
      return outcome;
    };
  }
};

TEST_P(FrontConformance, SpendsItsBudgetOnDistinctAllowedPoints) {
  for (const Problem& problem : LargeProblems()) {
    Driver driver(GetParam(), problem, BowlsOf(problem));
    driver.optimizer().SetBudget(Length());
    driver.Run(Length(), 5);
    EXPECT_EQ(std::ssize(std::set(driver.points().begin(), driver.points().end())), Length());
    const Distribution distribution = driver.optimizer().Describe();
    EXPECT_EQ(distribution.algorithm, GetParam());
    if (Learns()) {
      EXPECT_TRUE(driver.IsAllowed(distribution.center.value()));
      EXPECT_GT(distribution.results_used, 0);
    }
  }
}

TEST_P(FrontConformance, ResumesExactlyWithConstraintsAndFailures) {
  for (const Problem& problem : LargeProblems()) {
    ExpectExactResume(problem, TroubledBowlsOf(problem), Length() / 2);
  }
}

TEST_P(FrontConformance, ResumesExactlyWithThresholdsAndUnderNoise) {
  for (Problem problem : PlainProblems()) {
    problem.thresholds[0] = BowlsOf(problem)(Target(problem.space, 1)).value / 4;
    ExpectExactResume(problem, BowlsOf(problem), 2 * Length());
    problem.noisy = true;
    ExpectExactResume(problem, WithNoise(BowlsOf(problem), 1), Length());
  }
}

TEST_P(FrontConformance, RefusesATruncatedState) {
  for (const Problem& problem : PlainProblems()) {
    Driver driver(GetParam(), problem, BowlsOf(problem));
    driver.Advance(Length(), 3);
    const std::string saved = Archive::Save(driver.optimizer());
    for (size_t size = 0; size < saved.size(); size += 1 + saved.size() / 40) {
      EXPECT_THAT(
          Archive::Restore(saved.substr(0, size), *Unwrap(MakeOptimizer(GetParam(), problem))),
          IsError(absl::StatusCode::kDataLoss, "layout"));
    }
  }
}

TEST_P(FrontConformance, GenerationsDependOnNeitherWorkersNorTickets) {
  for (Problem problem : PlainProblems()) {
    problem.generational = true;
    const auto points = [&](int workers, int64_t first_ticket) {
      Driver driver(GetParam(), problem, TroubledBowlsOf(problem));
      driver.SkipTickets(first_ticket);
      driver.optimizer().SetBudget(Length());
      driver.Run(Length(), workers);
      return driver.points();
    };
    const std::vector<Point> alone = points(1, 0);
    EXPECT_EQ(std::ssize(alone), Length());
    EXPECT_TRUE(points(50, INT64_MAX / 2) == alone);
  }
}

TEST_P(FrontConformance, AnswersManyAsksBeforeAnyTell) {
  for (const Problem& problem : PlainProblems()) {
    Driver driver(GetParam(), problem, BowlsOf(problem));
    driver.optimizer().SetBudget(5000);
    driver.Advance(300, 300);
    EXPECT_EQ(driver.in_flight(), 300);
    while (driver.in_flight() > 280) driver.Withdraw();
    driver.Run(305, 300);
    EXPECT_EQ(driver.points().size(), 305U);
  }
}

TEST_P(FrontConformance, SurvivesHugeTinyAndConstantObjectives) {
  for (const Problem& problem : PlainProblems()) {
    for (const double other_scale : {DBL_MAX, 1e-320, 0.0}) {
      Driver driver(GetParam(), problem, [&, bowls = BowlsOf(problem)](const Point& x) {
        Outcome outcome = bowls(x);
        outcome.value = DBL_MAX * std::tanh(outcome.value / 20 - 1);
        for (double& value : outcome.other_values) value = other_scale * std::tanh(value / 20 - 1);
        return outcome;
      });
      driver.optimizer().SetBudget(Length());
      driver.Run(Length(), 3);
      EXPECT_EQ(std::ssize(driver.points()), Length());
    }
  }
}

TEST_P(FrontConformance, StopsWhenEveryResultFails) {
  for (Problem problem : PlainProblems()) {
    problem.options = {{"patience", {20.0}}};
    Driver driver(GetParam(), problem, [](const Point&) { return Outcome::Failure(); });
    driver.Run(100);
    EXPECT_EQ(driver.optimizer().Converged().value().reason, Convergence::Reason::kAllFailed);
  }
}

TEST_P(FrontConformance, ExhaustsASmallSpaceWithoutRepeats) {
  const Space mixed = Unwrap(Space::Create({{"n", Integer{1, 4}}, {"c", Choice{3}}}));
  for (const Problem& problem :
       ProblemsOn({SpaceOf(Bits{4}), mixed, SpaceOf(Choice{7}), SpaceOf(Real{2, 2})})) {
    Driver driver(GetParam(), problem, BowlsOf(problem));
    driver.Import(Target(problem.space));
    driver.Run(100, 3);
    EXPECT_EQ(std::ssize(driver.points()), *problem.space.PointCount() - 1);
    EXPECT_EQ(driver.optimizer().Converged().value().reason, Convergence::Reason::kExhausted);
  }
}

INSTANTIATE_TEST_SUITE_P(Algorithms, FrontConformance, testing::ValuesIn(OpenEndedAlgorithms(2)),
                         AlgorithmTestName);

TEST(GridConformance, VisitsTheSamePointsWhateverTheObjectives) {
  const Problem problem{.space = SpaceOf(Vector{2, {0}, {1}}), .options = {{"levels", {4.0}}}};
  Driver one("grid", problem, Bowl(problem.space));
  Driver three("grid", WithObjectives(3, problem), Bowls(problem.space, 3));
  one.Run(100, 3);
  three.Advance(7, 3);
  three.Resume();
  three.Run(100, 3);
  EXPECT_EQ(three.points().size(), 16U);
  EXPECT_EQ(three.points(), one.points());
}

}  // namespace
}  // namespace natgrad
