#include "core/support/paced_job.h"

#include <gtest/gtest.h>

#include <future>

namespace natgrad {
namespace {

TEST(PacedJobTest, TheAnswerComesWhenTheGrantCoversTheWork) {
  PacedJob<int> job([](WorkMeter& meter) {
    for (int step = 0; step < 5; ++step) meter.Spend(10);
    return 7;
  });
  EXPECT_EQ(job.Take(0), std::nullopt);
  EXPECT_EQ(job.Take(49), std::nullopt);
  EXPECT_EQ(job.Take(50), 7);
}

TEST(PacedJobTest, ACallDoesNotWaitForWorkBeyondItsGrant) {
  std::promise<void> release;
  PacedJob<int> job([gate = release.get_future()](WorkMeter& meter) {
    meter.Spend(100);
    gate.wait();
    return 7;
  });
  EXPECT_EQ(job.Take(99), std::nullopt);
  release.set_value();
  EXPECT_EQ(job.Take(100), 7);
}

TEST(PacedJobTest, DestructionCancelsTheWork) {
  bool ended = false;
  {
    const PacedJob<int> job([&](WorkMeter& meter) {
      while (!meter.cancelled()) meter.Spend(1);
      ended = true;
      return 0;
    });
  }
  EXPECT_TRUE(ended);
}

}  // namespace
}  // namespace natgrad
