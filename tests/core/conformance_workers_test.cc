// Workers, schedules and saved state, for every algorithm.
#include <gmock/gmock.h>

#include <set>

#include "core/registry.h"
#include "core/support/archive.h"
#include "tests/core/conformance.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

TEST_P(Conformance, SpendsItsBudgetInsideTheSpace) {
  for (const Space& space : LargeSpaces()) {
    Driver driver = Start({space});
    driver.optimizer().SetBudget(2000);
    driver.Run(2000, 5);
    EXPECT_EQ(driver.points().size(), 2000U);
    const Distribution distribution = driver.optimizer().Describe();
    EXPECT_EQ(distribution.algorithm, GetParam());
    EXPECT_TRUE(space.Contains(distribution.center.value_or(Target(space))));
    EXPECT_EQ(std::set(driver.points().begin(), driver.points().end()).size(), 2000U);
  }
}

TEST_P(Conformance, LearnsWhateverTheOrderAndDelayOfResults) {
  if (!Learns()) GTEST_SKIP();
  for (const Space& space : LearnableSpaces()) {
    for (const int workers : {1, 8, 60}) {
      Driver driver = Start({space});
      driver.Run(4000, workers);
      EXPECT_LT(driver.best().value, 1e-3) << workers << " workers";
    }
  }
}

TEST_P(Conformance, ConvergesWithoutABudgetAndGoesOnWithOne) {
  if (!Learns()) GTEST_SKIP();
  for (const Space& space : LearnableSpaces()) {
    Driver driver = Start({space});
    driver.Run(100'000);
    EXPECT_EQ(driver.optimizer().Converged().value().reason, Convergence::Reason::kConverged);
    driver.optimizer().SetBudget(200'000);
    EXPECT_FALSE(driver.optimizer().Converged());
    EXPECT_TRUE(driver.Ask());
  }
}

TEST_P(Conformance, TicketsMayStartAnywhereAndHaveGaps) {
  for (const Space& space : LargeSpaces()) {
    for (const bool noisy : {false, true}) {
      const auto points = [&](int64_t first, int64_t gap) {
        Driver driver(GetParam(), {.space = space, .noisy = noisy},
                      WithNoise(Bowl(space), noisy ? 1 : 0));
        driver.optimizer().SetBudget(Affordable(300));
        driver.optimizer().SetTarget(1);
        driver.SkipTickets(first);
        Random random(3);
        for (int total = 1; total <= Affordable(300); ++total) {
          driver.SkipTickets(gap * (total % 3));
          driver.Advance(total, 4);
          if (total % 20 == 0) driver.Import(space.Sample(random));
          if (total % 30 == 0 && driver.in_flight() > 0) driver.Withdraw();
        }
        return driver.points();
      };
      EXPECT_TRUE(points(INT64_MAX / 2, 10'000'000'019) == points(0, 0));
    }
  }
}

// The caller holds the points in flight already, at 8 bytes for each coordinate.
TEST_P(Conformance, FurtherPointsInFlightTakeLessMemoryThanThePointsThemselves) {
  constexpr int kSize = 250;
  constexpr int kFleet = 10'000;
  Driver driver =
      Start({Accepted({SpaceOf(Vector{kSize, {-5}, {5}}), SpaceOf(Bits{kSize})}).at(0)});
  const auto size_with = [&](int in_flight) {
    while (driver.in_flight() < in_flight && driver.Ask()) continue;
    return Archive::Size(driver.optimizer());
  };
  const size_t before = size_with(kFleet);
  EXPECT_LT(size_with(kFleet + 1000), before + size_t{1000} * kSize * sizeof(double));
}

TEST_P(Conformance, KeepsTheResidualsOfFewResults) {
  constexpr int kResiduals = 50'000;
  const Space space = LearnableSpaces().at(0);
  for (const bool noisy : {false, true}) {
    Driver driver(GetParam(), {.space = space, .noisy = noisy},
                  [bowl = Bowl(space)](const Point& x) {
                    Outcome outcome = bowl(x);
                    outcome.residuals.assign(kResiduals, std::sqrt(outcome.value / kResiduals));
                    return outcome;
                  });
    Random random(1);
    for (int i = 0; i < 30; ++i) driver.Import(space.Sample(random));
    driver.Run(30, 3);
    EXPECT_LT(Archive::Size(driver.optimizer()), 5 * sizeof(double) * kResiduals);
  }
}

TEST_P(Conformance, AnswersManyAsksBeforeAnyTell) {
  for (const Space& space : LargeSpaces()) {
    Driver driver = Start({space});
    driver.optimizer().SetBudget(5000);
    driver.Advance(1000, 1000);
    EXPECT_EQ(driver.in_flight(), 1000);
    driver.Run(1100);
    EXPECT_EQ(driver.points().size(), 1100U);
  }
}

TEST_P(Conformance, LearnsThoughTrialsAreWithdrawn) {
  for (const Space& space : LearnableSpaces()) {
    for (const bool generational : {false, true}) {
      Driver driver = Start({.space = space, .generational = generational});
      driver.optimizer().SetBudget(2000);
      driver.optimizer().Withdraw(kNoTicket);
      for (int total = 5; total <= 2000; total += 5) {
        driver.Advance(total, 4);
        driver.Withdraw();
      }
      EXPECT_EQ(driver.points().size(), 2000U);
      EXPECT_TRUE(!Learns() || driver.best().value < 1e-3) << driver.best().value;
    }
  }
}

TEST_P(Conformance, EndsWhenEveryTrialOfASmallSpaceIsWithdrawn) {
  for (const Space& space : Accepted({SpaceOf(Bits{4}), SpaceOf(Integer{1, 16})})) {
    Driver driver = Start({space});
    while (driver.points().size() < 1000 && driver.Ask()) driver.Withdraw();
    EXPECT_EQ(driver.optimizer().Converged().value().reason, Convergence::Reason::kExhausted);
  }
}

// Long enough to cross restarts.
TEST_P(Conformance, ResumesExactly) {
  for (const Space& space : LargeSpaces()) {
    ExpectExactResume({space}, Bowl(space), Learns() ? 2500 : 40);
  }
}

TEST_P(Conformance, RefusesATruncatedState) {
  for (const Space& space : LargeSpaces()) {
    Driver driver = Start({space});
    driver.Advance(40, 3);
    const std::string saved = Archive::Save(driver.optimizer());
    for (size_t size = 0; size < saved.size(); size += 1 + saved.size() / 20) {
      EXPECT_THAT(Archive::Restore(saved.substr(0, size), Start({space}).optimizer()),
                  IsError(absl::StatusCode::kDataLoss, "layout"));
    }
  }
}

TEST_P(Conformance, GenerationsDoNotDependOnWorkersOrOrder) {
  for (const Space& space : LargeSpaces()) {
    const auto points = [&](int workers) {
      Driver driver = Start({.space = space, .generational = true});
      driver.optimizer().SetBudget(1500);
      driver.Run(1500, workers);
      return driver.points();
    };
    const std::vector<Point> alone = points(1);
    EXPECT_EQ(alone.size(), 1500U);
    EXPECT_TRUE(points(3) == alone);
    EXPECT_TRUE(points(200) == alone);
  }
}

TEST_P(Conformance, RefusesAnUnknownOption) {
  const Problem problem{.space = LargeSpaces().at(0), .options = {{"colour", {1.0}}}};
  EXPECT_THAT(MakeOptimizer(GetParam(), problem), IsFieldError("options.colour", "patience"));
}

}  // namespace
}  // namespace natgrad
