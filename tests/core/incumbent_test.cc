#include "core/incumbent/incumbent.h"

#include <gtest/gtest.h>

#include <cfloat>

#include "core/support/archive.h"
#include "core/support/random.h"

namespace natgrad {
namespace {

TEST(IncumbentTest, OnlyFeasibleOutcomesCountAndTiesGoToTheLowerId) {
  for (const bool noisy : {false, true}) {
    Incumbent incumbent(noisy);
    incumbent.Observe(1, {1}, Outcome::Failure());
    incumbent.Observe(2, {2}, {-9, {0.1}});
    EXPECT_FALSE(incumbent.best());
    for (const int id : {5, 4, 6}) incumbent.Observe(id, {1.0 * id}, {2, {0}});
    incumbent.Observe(3, {3}, {3, {0}});
    EXPECT_EQ(incumbent.best().value().id, 4);
    EXPECT_EQ(incumbent.best().value().value, 2);
  }
}

TEST(IncumbentTest, PoolsResultsAtOnePointUnderNoise) {
  Incumbent incumbent(/*noisy=*/true);
  incumbent.Observe(1, {0}, {1});
  incumbent.Observe(2, {1}, {2});
  incumbent.Observe(3, {0}, {9});
  EXPECT_EQ(incumbent.best()->id, 2);
  incumbent.Observe(4, {1}, {4});
  EXPECT_EQ(incumbent.best()->id, 2);
  EXPECT_EQ(incumbent.best()->value, 3);
}

TEST(IncumbentTest, ALuckyDrawDoesNotBeatAWellMeasuredPoint) {
  Incumbent incumbent(/*noisy=*/true);
  Random random(0);
  int id = 0;
  while (++id <= 50) incumbent.Observe(id, {0}, {id % 2 == 0 ? 1.0 : -1.0});
  while (++id <= 3 * Incumbent::kMaxPooledPoints) {
    incumbent.Observe(id, {1.0 * id}, {0.5 + random.Normal()});
  }
  EXPECT_EQ(incumbent.best()->id, 1);
  EXPECT_NEAR(incumbent.best()->value, 0, 1e-15);
  EXPECT_LT(Archive::Save(incumbent).size(), 57U * Incumbent::kMaxPooledPoints);
  incumbent.Observe(id, {-1}, {-10});
  EXPECT_EQ(incumbent.best()->id, id);
}

TEST(IncumbentTest, UnderNoiseAPointIsFeasibleIfMostOfItsResultsAre) {
  Incumbent incumbent(/*noisy=*/true);
  incumbent.Observe(1, {0}, {1, {-1}});
  incumbent.Observe(2, {0}, {1, {1}});
  EXPECT_FALSE(incumbent.best());
  incumbent.Observe(3, {0}, {3, {-1}});
  EXPECT_DOUBLE_EQ(incumbent.best().value().value, 5.0 / 3);  // The infeasible draw counts too.
  for (int id = 4; id < 2 * Incumbent::kMaxPooledPoints; ++id) {
    incumbent.Observe(id, {1.0 * id}, Outcome::Failure());
  }
  EXPECT_EQ(incumbent.best().value().id, 1);
  EXPECT_LT(Archive::Save(incumbent).size(), 57U * Incumbent::kMaxPooledPoints);
}

TEST(IncumbentTest, OutliersDoNotCountOnceTheWorstHasBeenMeasuredAgain) {
  Incumbent incumbent(/*noisy=*/true);
  int id = 0;
  for (const double value : {0.9, 1.1, 0.9, 1.1}) incumbent.Observe(++id, {0}, {value});
  incumbent.Observe(++id, {1}, {-500});
  for (const double value : {-1000, 7, 7}) incumbent.Observe(++id, {2}, {value});
  EXPECT_EQ(incumbent.best()->id, 1);
}

TEST(IncumbentTest, LargeNoiseFarAwayDoesNotBlurGoodPoints) {
  Incumbent incumbent(/*noisy=*/true);
  int id = 0;
  for (const double value : {1e6, 1.2e6, 0.9e6, 1.1e6}) incumbent.Observe(++id, {0}, {value});
  for (const double value : {100, 101, 99}) incumbent.Observe(++id, {1}, {value});
  incumbent.Observe(++id, {2}, {1});
  EXPECT_EQ(incumbent.best()->id, id);
}

TEST(IncumbentTest, APointThatProvedToKeepNoisyConstraintsBeatsBetterValues) {
  Incumbent incumbent(/*noisy=*/true);
  int id = 0;
  for (const double limit : {1, -1, -2, 1, -1, -3, 2, -1})
    incumbent.Observe(++id, {0}, {1, {limit}});
  EXPECT_EQ(incumbent.best()->id, 2);
  for (int repeat = 0; repeat <= Incumbent::kReliabilityRepeats; ++repeat) {
    incumbent.Observe(++id, {1}, {5, {-5.0 - repeat}});
  }
  incumbent.Observe(++id, {2}, {0, {-0.1}});
  incumbent.Observe(++id, {3}, {-1, {0.1}});
  std::vector<int64_t> ids;
  for (const Incumbent::Best& leader : incumbent.Leaders(10)) ids.push_back(leader.id);
  EXPECT_EQ(ids, std::vector<int64_t>({9, 18, 2, 19}));
  EXPECT_EQ(incumbent.best()->id, 9);
}

TEST(IncumbentTest, AConfirmedTargetStandsUntilTheMeanMissesIt) {
  Incumbent incumbent(/*noisy=*/true);
  incumbent.SetTarget(0);
  int id = 0;
  for (const double value : {-1.0, -1.1, -0.9}) incumbent.Observe(++id, {0}, {value});
  EXPECT_FALSE(incumbent.target_is_confirmed());
  incumbent.Observe(++id, {0}, {-1});
  EXPECT_TRUE(incumbent.target_is_confirmed());
  incumbent.Observe(++id, {1}, {-100});
  incumbent.Observe(++id, {0}, {1});
  EXPECT_TRUE(incumbent.target_is_confirmed());
  EXPECT_EQ(incumbent.best()->id, 1);
  incumbent.Observe(++id, {0}, {10});
  EXPECT_FALSE(incumbent.target_is_confirmed());
}

TEST(IncumbentTest, PointsThatMostlyFailDoNotConfirmATargetByLuck) {
  Incumbent incumbent(/*noisy=*/true);
  incumbent.SetTarget(0);
  Random random(0);
  int id = 0;
  for (int point = 0; point < 200; ++point) {
    for (int draw = 0; draw < 12; ++draw) {
      const bool fails = random.Below(10) < 7;
      incumbent.Observe(++id, {1.0 * point},
                        fails ? Outcome::Failure() : Outcome{random.Normal() - 100});
      ASSERT_FALSE(incumbent.target_is_confirmed()) << id;
    }
  }
}

TEST(IncumbentTest, APointThatSeldomFailsConfirmsATarget) {
  Incumbent incumbent(/*noisy=*/true);
  incumbent.SetTarget(0);
  for (int id = 1; id <= 30; ++id) {
    incumbent.Observe(id, {0}, id % 6 == 2 ? Outcome::Failure() : Outcome{-100.0 - id % 2});
  }
  EXPECT_TRUE(incumbent.target_is_confirmed());
}

TEST(IncumbentTest, UnderRandomFailuresAPointThatWorksBeatsBetterValues) {
  Incumbent incumbent(/*noisy=*/true);
  int id = 0;
  for (const double value : {5.0, 5.1, 4.9, 5.0}) incumbent.Observe(++id, {0}, {value});
  incumbent.Observe(++id, {1}, {-9});
  incumbent.Observe(++id, {2}, Outcome::Failure());
  EXPECT_EQ(incumbent.best()->id, 5);  // A point that has only failed shows no randomness.
  for (int draw = 0; draw < 7; ++draw) {
    incumbent.Observe(++id, {3}, draw % 2 == 0 ? Outcome{1} : Outcome::Failure());
  }
  EXPECT_EQ(incumbent.best()->id, 1);
  Incumbent resumed(/*noisy=*/true);
  ASSERT_TRUE(Archive::Restore(Archive::Save(incumbent), resumed).ok());
  EXPECT_EQ(resumed.best()->id, 1);
}

TEST(IncumbentTest, HugeValuesDoNotOverflow) {
  Incumbent incumbent(/*noisy=*/true);
  int id = 0;
  for (const double value : {DBL_MAX, DBL_MAX, -DBL_MAX, -DBL_MAX}) {
    incumbent.Observe(++id, {0}, {value});
  }
  incumbent.Observe(++id, {1}, {-1e300});
  EXPECT_EQ(incumbent.best()->id, 1);
  EXPECT_NEAR(incumbent.best()->value, 0, 1e-15 * DBL_MAX);
}

TEST(IncumbentTest, ResumesExactly) {
  for (const bool noisy : {false, true}) {
    Incumbent steady(noisy);
    Incumbent resumed(noisy);
    Random random(1);
    for (int id = 1; id <= 200; ++id) {
      const Point point = {1.0 * random.Below(20)};
      const Outcome outcome{random.Normal()};
      steady.Observe(id, point, outcome);
      resumed.Observe(id, point, outcome);
      const std::string saved = Archive::Save(resumed);
      resumed = Incumbent(noisy);
      ASSERT_TRUE(Archive::Restore(saved, resumed).ok());
      ASSERT_EQ(resumed.best()->id, steady.best()->id);
      ASSERT_EQ(resumed.best()->value, steady.best()->value);
    }
  }
}

}  // namespace
}  // namespace natgrad
