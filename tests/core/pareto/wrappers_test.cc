// The wrappers under several objectives.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "core/pareto/front_keeper.h"
#include "core/registry.h"
#include "core/wrappers/distinct/known_points.h"
#include "core/wrappers/forwarding.h"
#include "core/wrappers/repair.h"
#include "core/wrappers/repeats/repeat_chooser.h"
#include "tests/core/driver.h"
#include "tests/core/pareto/vectors.h"

namespace natgrad {
namespace {

constexpr double kFrontNoise = 0.1;

Problem TwoObjectiveProblem(bool noisy, uint64_t seed = 0, std::vector<std::string> rules = {}) {
  return {.space = RuledSpace({{"x", Real{0, 1}}, {"y", Real{0, 1}}}, std::move(rules)),
          .seed = seed,
          .noisy = noisy,
          .thresholds = {HUGE_VAL, HUGE_VAL}};
}

// The front is at y = 0.
Values TrueTradeOff(const Point& point) { return {point[0] + point[1], 1 - point[0] + point[1]}; }

// Runs a noisy random search, and keeps its front as a session does.
struct NoisyFrontRun {
  NoisyFrontRun(const Problem& problem, std::optional<int64_t> budget)
      : random(problem.seed),
        keeper(problem.thresholds, /*noisy=*/true),
        driver("random", problem, [this](const Point& point) { return Evaluate(point); }) {
    driver.optimizer().SetBudget(budget);
  }

  Outcome Evaluate(const Point& point) {
    Values values = TrueTradeOff(point);
    for (double& value : values) value += kFrontNoise * random.Normal();
    keeper.Observe(std::ssize(points), point, OutcomeWithValues(values));
    points.push_back(point);
    return OutcomeWithValues(values);
  }

  int Repeats() const { return points.size() - std::set(points.begin(), points.end()).size(); }

  // How much better the members' means are than the truth, in deviations of the noise.
  double Bias() const {
    double sum = 0;
    for (const FrontMember& member : keeper.Members()) {
      const Values truth = TrueTradeOff(points[member.id]);
      sum += (truth[0] - member.values[0] + truth[1] - member.values[1]) / 2;
    }
    return sum / keeper.size() / kFrontNoise;
  }

  Random random;
  FrontKeeper keeper;
  std::vector<Point> points;
  Driver driver;
};

TEST(FrontRepeats, RemoveMostOfTheBiasWithAQuarterOfTheBudget) {
  for (const bool generational : {false, true}) {
    double with_repeats = 0;
    double without = 0;
    for (uint64_t seed = 0; seed < 8; ++seed) {
      Problem problem = TwoObjectiveProblem(/*noisy=*/true, seed);
      problem.generational = generational;
      NoisyFrontRun repeated(problem, 400);
      repeated.driver.Run(200, 4);
      EXPECT_LE(repeated.Repeats(), 12);
      repeated.driver.Run(400, 4);
      EXPECT_THAT(repeated.Repeats(), testing::AllOf(testing::Gt(50), testing::Le(100)));
      with_repeats += repeated.Bias();
      NoisyFrontRun plain(TwoObjectiveProblem(/*noisy=*/false, seed), 400);
      plain.driver.Run(400, 4);
      without += plain.Bias();
    }
    EXPECT_LT(with_repeats, without / 2);
  }
}

TEST(FrontRepeats, GoOnAlikeAfterARestore) {
  NoisyFrontRun steady(TwoObjectiveProblem(/*noisy=*/true), 200);
  NoisyFrontRun restored(TwoObjectiveProblem(/*noisy=*/true), 200);
  for (int total = 20; total <= 200; total += 20) {
    for (NoisyFrontRun* run : {&steady, &restored}) {
      run->driver.Advance(total, 5);
      run->driver.Withdraw();
    }
    restored.driver.Resume();
  }
  EXPECT_EQ(restored.driver.points(), steady.driver.points());
}

TEST(FrontRepeats, FollowTheEndOfASearchWithoutABudget) {
  const Problem problem{
      .space = SpaceOf(Integer{0, 29}), .noisy = true, .thresholds = {HUGE_VAL, HUGE_VAL}};
  Driver driver("grid", problem, [](const Point& x) { return OutcomeWithValues({x[0], -x[0]}); });
  driver.Run(1000, 3);
  EXPECT_EQ(driver.points().size(), 40);
  EXPECT_TRUE(driver.optimizer().Converged());
}

TEST(RepeatChooser, PrefersFewResultsThenVolumeWithinTheThresholds) {
  Problem problem = TwoObjectiveProblem(/*noisy=*/true);
  problem.thresholds = {10, 10};
  RepeatChooser chooser(problem);
  // The first three add 1, 25 and 3, the next is dominated, and the last is beyond a threshold.
  const std::vector<Values> values = {{1, 9}, {2, 4}, {7, 3}, {8, 8}, {11, 0}};
  for (size_t i = 0; i < values.size(); ++i) {
    chooser.Record({i / 10.0, 0}, OutcomeWithValues(values[i]), /*is_repeat=*/false);
  }
  std::vector<double> chosen;
  for (Ticket ticket = 1; chooser.CountWanted(1) > 0; ++ticket) {
    chosen.push_back(chooser.Take(ticket)[0]);
  }
  std::vector<double> expected;
  for (int i = 1; i < RepeatChooser::kEnoughResults; ++i) {
    expected.insert(expected.end(), {0.1, 0.2, 0.0});
  }
  expected.insert(expected.end(), RepeatChooser::kEnoughResults - 1, 0.4);
  EXPECT_EQ(chosen, expected);
}

TEST(RepeatChooser, GivesAMemberThatFailedOnceAnotherChance) {
  RepeatChooser chooser(TwoObjectiveProblem(/*noisy=*/true));
  chooser.Record({0, 0}, OutcomeWithValues({1, 1}), /*is_repeat=*/false);
  for (Ticket ticket = 1; ticket <= 2; ++ticket) {
    ASSERT_EQ(chooser.CountWanted(1), 1);
    const Point point = chooser.Take(ticket);
    chooser.Record(point, Outcome::Failure(), chooser.EndFlight(ticket));
  }
  EXPECT_EQ(chooser.CountWanted(1), 0);
}

TEST(KnownPoints, RecallsEveryObjectiveAndPassesOnATradeOff) {
  KnownPoints known(KnownPoints::Memory::kAll);
  const Outcome outcome{.value = 1, .constraints = {-4, -5}, .other_values = {2, 3}};
  EXPECT_TRUE(known.Add(7, outcome));
  EXPECT_FALSE(known.Add(7, outcome));
  EXPECT_FALSE(known.Add(7, OutcomeWithValues({2, 2, 4})));
  EXPECT_TRUE(known.Add(7, OutcomeWithValues({2, 2, 2})));
  EXPECT_TRUE(known.Recall(7)->HasSameNumbers(outcome));
}

class OutcomeSpy final : public ForwardingOptimizer {
 public:
  OutcomeSpy(std::unique_ptr<Optimizer> inner, Outcome& last)
      : ForwardingOptimizer(std::move(inner)), last_(last) {}

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    last_ = outcome;
    inner().Observe(ticket, point, outcome);
  }

 private:
  Outcome& last_;
};

TEST(Repair, PenalizesEachObjectiveOnItsOwnScale) {
  Problem problem = TwoObjectiveProblem(/*noisy=*/false, 0, {"x + y <= 0.5"});
  problem.allowed = *AllowedPointsOf(problem);
  Outcome seen;
  const auto repair =
      WithRepair(std::make_unique<OutcomeSpy>(
                     *MakeOptimizer("random", TwoObjectiveProblem(/*noisy=*/false)), seen),
                 problem);
  int penalized = 0;
  for (Ticket ticket = 1; ticket <= 300; ++ticket) {
    const Point point = *repair->Propose(ticket);
    repair->Observe(ticket, point, OutcomeWithValues({point[0], 1024 * point[0]}));
    penalized += seen.value > point[0];
    EXPECT_NEAR(seen.other_values[0], 1024 * seen.value, 1e-9);
  }
  EXPECT_GT(penalized, 10);
}

}  // namespace
}  // namespace natgrad
