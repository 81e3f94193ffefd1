#include "core/support/random.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "core/support/archive.h"

namespace natgrad {
namespace {

// Within four and a half standard deviations of a binomial count.
void ExpectFrequency(int64_t hits, int64_t draws, double probability) {
  EXPECT_NEAR(hits, draws * probability, 4.5 * std::sqrt(draws * probability * (1 - probability)));
}

TEST(RandomTest, FollowsXoshiro256PlusPlus) {
  std::array<uint64_t, 4> state = {1, 2, 3, 4};
  Random random(0);
  ASSERT_TRUE(Archive::Restore(Archive::Save(state), random).ok());
  EXPECT_EQ(random.NextWord(), 41943041U);
  EXPECT_EQ(random.NextWord(), 58720359U);
  EXPECT_EQ(random.NextWord(), 3588806011781223U);
}

TEST(RandomTest, NormalHasTheRightDistributionIntoItsTails) {
  std::vector<double> draws(2'000'000);
  Random(0).FillNormal(draws);
  for (const double limit : {-4.0, -3.7, -2.0, -0.1, 0.0, 0.2, 1.0, 3.0, 3.6, 4.0}) {
    SCOPED_TRACE(limit);
    int64_t above = 0;
    for (const double draw : draws) above += draw > limit ? 1 : 0;
    ExpectFrequency(above, std::ssize(draws), std::erfc(limit / std::sqrt(2)) / 2);
  }
}

TEST(RandomTest, SuccessiveDrawsAndNeighbouringSeedsAreIndependent) {
  int far_out = 0;
  for (uint64_t seed = 0; seed < 10'000; ++seed) {
    Random random(seed);
    double sum = Random(seed + 1).Normal();
    for (int i = 1; i < 49; ++i) sum += random.Normal();
    far_out += std::abs(sum / 7) > 2 ? 1 : 0;
  }
  ExpectFrequency(far_out, 10'000, std::erfc(std::sqrt(2)));
}

TEST(RandomTest, FillingEqualsSingleDraws) {
  std::vector<double> draws(1000);
  Random(5).FillNormal(draws);
  Random random(5);
  for (const double draw : draws) ASSERT_EQ(draw, random.Normal());
}

TEST(RandomTest, BelowIsUnbiasedForHugeCounts) {
  constexpr uint64_t kThird = uint64_t{1} << 62U;
  Random random(1);
  int low = 0;
  for (int i = 0; i < 10'000; ++i) low += random.Below(3 * kThird) < kThird ? 1 : 0;
  ExpectFrequency(low, 10'000, 1.0 / 3);
  EXPECT_EQ(random.Below(1), 0U);
}

TEST(RandomTest, ShuffleMakesEveryOrderEquallyLikely) {
  Random random(2);
  std::map<std::string, int> counts;
  for (int i = 0; i < 6000; ++i) {
    std::string order = "abc";
    random.Shuffle(order);
    ++counts[order];
  }
  ASSERT_EQ(counts.size(), 6U);
  for (const auto& [order, count] : counts) ExpectFrequency(count, 6000, 1.0 / 6);
}

}  // namespace
}  // namespace natgrad
