#include "core/pareto/front_keeper.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cfloat>
#include <map>

#include "core/pareto/archive/pooled_front.h"
#include "core/pareto/front_summary.h"
#include "core/support/archive.h"
#include "tests/core/pareto/vectors.h"

namespace natgrad {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::IsEmpty;

// Numbers the results, and by default gives each a point of its own.
class FedKeeper {
 public:
  FedKeeper(Values thresholds, bool noisy)
      : thresholds_(std::move(thresholds)), noisy_(noisy), keeper_(thresholds_, noisy) {}
  FedKeeper(int objectives, bool noisy) : FedKeeper(Values(objectives, HUGE_VAL), noisy) {}

  FrontKeeper* operator->() { return &keeper_; }

  bool Tell(double x, const Outcome& outcome) { return keeper_.Observe(++id_, {x}, outcome); }
  bool Tell(double x, const Values& values) { return Tell(x, OutcomeWithValues(values)); }
  bool Tell(const Values& values) { return Tell(-1 - id_, values); }

  std::vector<int64_t> Ids() const {
    std::vector<int64_t> ids;
    for (const FrontMember& member : keeper_.Members()) ids.push_back(member.id);
    return ids;
  }

  std::string Save() { return Archive::Save(keeper_); }
  bool Restore(const std::string& saved) {
    keeper_ = FrontKeeper(thresholds_, noisy_);
    return Archive::Restore(saved, keeper_).ok();
  }

 private:
  Values thresholds_;
  bool noisy_;
  FrontKeeper keeper_;
  int64_t id_ = 0;
};

// The ids of the vectors that no other dominates, in the order of a front's members.
std::vector<int64_t> FrontByBruteForce(std::vector<std::pair<Values, int64_t>> all) {
  std::ranges::sort(all);
  std::vector<int64_t> ids;
  for (const auto& each : all) {
    const auto dominates = [&](const auto& other) { return Dominates(other.first, each.first); };
    if (std::ranges::none_of(all, dominates)) ids.push_back(each.second);
  }
  return ids;
}

TEST(FrontKeeper, AgreesWithBruteForceThroughRestores) {
  for (const auto& [objectives, levels] : {std::pair{2, 200}, {3, 14}, {4, 8}, {5, 50}, {6, 4}}) {
    Random random(objectives);
    FedKeeper keeper(objectives, /*noisy=*/false);
    FedKeeper restored(objectives, /*noisy=*/false);
    std::vector<std::pair<Values, int64_t>> all;
    for (int id = 1; id <= 600; ++id) {
      Values values = LatticeVector(objectives, levels, random);
      values[0] -= id > 400 ? 2 : 0;
      const bool covered =
          std::ranges::any_of(all, [&](const auto& other) { return Covers(other.first, values); });
      ASSERT_EQ(keeper.Tell(values), !covered);
      restored.Tell(values);
      all.emplace_back(values, id);
      if (id % 200 != 0) continue;
      EXPECT_EQ(keeper.Ids(), FrontByBruteForce(all));
      EXPECT_EQ(keeper->size(), keeper.Ids().size());
      EXPECT_EQ(keeper->first()->id, keeper.Ids()[0]);
      EXPECT_TRUE(keeper.Save() == restored.Save());
      ASSERT_TRUE(restored.Restore(restored.Save()));
    }
  }
}

TEST(FrontKeeper, TakesALongFrontInOrderAndLosesItAtOnce) {
  FedKeeper keeper(2, /*noisy=*/false);
  for (double i = 0; i < 20'000; ++i) keeper.Tell({i, -i});
  EXPECT_EQ(keeper->size(), 20'000);
  EXPECT_TRUE(keeper.Tell({1, -19'998}));
  EXPECT_THAT(keeper.Ids(), ElementsAre(1, 20'001, 20'000));
}

TEST(FrontKeeper, CountsGainsWithinTheThresholdsOnceAMemberIs) {
  for (const bool noisy : {false, true}) {
    FedKeeper keeper({5, HUGE_VAL}, noisy);
    EXPECT_FALSE(keeper.Tell(1, Outcome::Failure()));
    EXPECT_FALSE(keeper.Tell(2, Outcome{.value = 0, .constraints = {1}, .other_values = {0}}));
    EXPECT_FALSE(keeper->first());
    EXPECT_TRUE(keeper.Tell({9, 3}));
    EXPECT_TRUE(keeper.Tell({8, 4}));
    EXPECT_TRUE(keeper.Tell({5, 6}));
    EXPECT_FALSE(keeper.Tell({7, 5}));
    EXPECT_FALSE(keeper.Tell({5, 6}));
    EXPECT_TRUE(keeper.Tell({4, 7}));
    EXPECT_THAT(keeper.Ids(), ElementsAre(8, 5, 7, 6, 4, 3));
  }
}

TEST(FrontKeeper, UnderNoiseLetsPointsBackInWhenAMemberWorsens) {
  FedKeeper keeper(2, /*noisy=*/true);
  keeper.Tell({1, 3});
  keeper.Tell({3, 1});
  keeper.Tell({3, 3});
  EXPECT_TRUE(keeper.Tell(7, Values{0, 0}));
  EXPECT_THAT(keeper.Ids(), ElementsAre(4));
  EXPECT_THAT(keeper->first()->standard_errors, IsEmpty());
  EXPECT_FALSE(keeper.Tell(7, Values{4, 3}));
  EXPECT_THAT(keeper.Ids(), ElementsAre(1, 4, 2));
  const FrontMember pooled = keeper->Members()[1];
  EXPECT_THAT(pooled.values, ElementsAre(2, 1.5));
  EXPECT_THAT(pooled.standard_errors, ElementsAre(DoubleEq(2), DoubleEq(1.5)));
  EXPECT_EQ(pooled.results, 2);
  keeper.Tell(7, Outcome::Failure());
  EXPECT_THAT(keeper.Ids(), ElementsAre(1, 4, 2));
  keeper.Tell(7, Outcome::Failure());
  EXPECT_THAT(keeper.Ids(), ElementsAre(1, 2));
}

TEST(FrontKeeper, UnderNoiseAgreesWithBruteForceThroughRestores) {
  for (const int objectives : {2, 3, 6}) {
    Random random(objectives);
    FedKeeper keeper(objectives, /*noisy=*/true);
    std::map<int, std::vector<PooledResults>> pools;  // By point, with one for each objective.
    for (int id = 1; id <= 800; ++id) {
      const int point = random.Below(150);
      Outcome outcome = OutcomeWithValues(LatticeVector(objectives, 6, random));
      outcome.constraints = {random.Uniform() - 0.85};
      outcome.failed = random.Below(10) == 0;
      keeper.Tell(point, outcome);
      pools[point].resize(objectives);
      for (int i = 0; i < objectives; ++i) {
        pools[point][i].Add(id, {outcome.Values()[i], outcome.constraints, outcome.failed});
      }
      if (id % 25 != 0) continue;
      std::vector<std::pair<Values, int64_t>> all;
      for (const auto& [x, pool] : pools) {
        if (!pool[0].feasible()) continue;
        all.emplace_back(Values(), pool[0].id);
        for (const PooledResults& each : pool) all.back().first.push_back(each.mean);
      }
      ASSERT_EQ(keeper.Ids(), FrontByBruteForce(all));
      ASSERT_TRUE(id % 100 != 0 || keeper.Restore(keeper.Save()));
    }
  }
}

TEST(FrontKeeper, UnderNoiseForgetsOnlyPointsFarFromTheFront) {
  FedKeeper keeper(2, /*noisy=*/true);
  Random random(4);
  keeper.Tell(1, Values{0, 0});
  keeper.Tell({0.5, 0.5});
  for (int i = 0; i < 30'000; ++i) keeper.Tell({1 + random.Uniform(), 1 + random.Uniform()});
  EXPECT_LE(keeper->Copy().former_members.size(),
            PooledFront::kMaxReservePoints + FormerMembers::kMaxRecords);
  keeper.Tell(1, Values{9, 9});
  EXPECT_THAT(keeper.Ids(), ElementsAre(2));
}

TEST(FrontKeeper, RefusesOrSurvivesDamagedBytes) {
  for (const bool noisy : {false, true}) {
    Random random(5);
    FedKeeper keeper(3, noisy);
    const auto feed = [&](int count) {
      while (count-- > 0) keeper.Tell(random.Below(40), LatticeVector(3, 9, random));
    };
    feed(80);
    const std::string saved = keeper.Save();
    EXPECT_FALSE(keeper.Restore(saved.substr(0, saved.size() - 1)));
    for (int attempt = 0; attempt < 300; ++attempt) {
      std::string damaged = saved;
      damaged[random.Below(saved.size())] = random.Below(2) == 0 ? 0xff : random.Below(256);
      if (!keeper.Restore(damaged)) continue;
      feed(20);
      const FrontSummary summary = Summarize(keeper->Copy());
      EXPECT_TRUE(!summary.hypervolume || summary.hypervolume->volume >= 0);
    }
  }
}

TEST(FrontSummary, PlacesTheReferencePoint) {
  const auto reference = [](const std::vector<Values>& vectors, double first_threshold = HUGE_VAL) {
    return ReferencePoint(vectors, {first_threshold, HUGE_VAL});
  };
  const std::vector<Values> three = {{0, 30}, {10, 20}, {20, 0}};
  EXPECT_THAT(reference(three), ElementsAre(22, 33));
  EXPECT_THAT(reference(three, 10), ElementsAre(10, 31));
  EXPECT_THAT(reference(three, -1), ElementsAre(-1, 33));
  EXPECT_THAT(reference({{-50, 0}}), ElementsAre(-45, 1));
  EXPECT_THAT(reference({{-1e308, DBL_MAX}, {1e308, 0}}), ElementsAre(DoubleEq(1.2e308), DBL_MAX));
  const double next = std::nextafter(1.0, 2.0);
  EXPECT_GT(reference({{1, 1}, {next, 0}})[0], next);
}

TEST(FrontSummary, HasNoHypervolumeIfItIsEmptyOrTooLarge) {
  FedKeeper keeper(2, /*noisy=*/false);
  EXPECT_FALSE(Summarize(keeper->Copy()).hypervolume);
  keeper.Tell({1e300, 0});
  keeper.Tell({0, 1e300});
  const FrontSummary summary = Summarize(keeper->Copy());
  EXPECT_THAT(summary.best, ElementsAre(0, 0));
  EXPECT_THAT(summary.worst, ElementsAre(1e300, 1e300));
  EXPECT_FALSE(summary.hypervolume);
  EXPECT_THAT(summary.growth, IsEmpty());
}

TEST(FrontSummary, HasNoHypervolumeIfItIsTooSmall) {
  for (const double size : {1e-160, 1e-300}) {
    FedKeeper keeper(2, /*noisy=*/false);
    keeper.Tell({size, 0});
    keeper.Tell({0, size});
    EXPECT_FALSE(Summarize(keeper->Copy()).hypervolume) << size;
  }
}

// Tells results that approach a sphere. Returns the least ratio between an entry of the growth and
// the hypervolume of all results up to it.
double LeastShareOfTrueGrowth(int objectives, bool noisy, int results, size_t stride) {
  Random random(6);
  FedKeeper keeper(objectives, noisy);
  std::vector<Values> all;
  for (int i = 0; i < results; ++i) {
    all.push_back(SphereVector(objectives, random));
    for (double& value : all.back()) value *= 1.1 - 0.1 * i / results;
    keeper.Tell(all.back());
  }
  keeper.Tell(0, Outcome::Failure());
  const FrontCopy copy = keeper->Copy();
  EXPECT_LE(copy.former_members.size(), FormerMembers::kMaxRecords);
  const FrontSummary summary = Summarize(copy);
  EXPECT_EQ(summary.growth.back().results, results + 1);
  EXPECT_EQ(summary.growth.back().hypervolume, summary.hypervolume->volume);
  EXPECT_TRUE(std::ranges::is_sorted(summary.growth, {}, &FrontSummary::Growth::hypervolume));
  double least = 1;
  for (size_t i = 0; i + 1 < summary.growth.size(); i += stride) {
    const auto [count, volume] = summary.growth[i];
    const double share = volume / Hypervolume(std::span(all).first(count), summary.reference);
    EXPECT_LT(share, 1 + 1e-12);
    least = std::min(least, share);
  }
  return least;
}

TEST(FrontSummary, GrowthIsExactInAShortSession) {
  for (const bool noisy : {false, true}) {
    EXPECT_NEAR(LeastShareOfTrueGrowth(2, noisy, 4000, 10), 1, 1e-12);
    EXPECT_NEAR(LeastShareOfTrueGrowth(3, noisy, 2000, 10), 1, 1e-12);
    EXPECT_NEAR(LeastShareOfTrueGrowth(6, noisy, 100, 10), 1, 1e-12);
  }
}

TEST(FrontSummary, GrowthIsALowerBoundInALongSession) {
  EXPECT_THAT(LeastShareOfTrueGrowth(2, /*noisy=*/false, 30'000, 20),
              testing::AllOf(testing::Gt(0.8), testing::Lt(1 - 1e-9)));
}

}  // namespace
}  // namespace natgrad
