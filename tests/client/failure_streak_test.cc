#include "client/worker/failure_streak.h"

#include <gtest/gtest.h>

namespace natgrad::worker {
namespace {

// A success makes the session's count 8, and the next failure's answer still says 7.
std::optional<bool> OthersSucceedAfterAnOvertakenFailure(int64_t completed_at_the_end) {
  FailureStreak streak(1, [](const std::string&) {});
  const FailureStreak::RunningTrial running(streak);
  streak.NoteSuccess(8);
  std::optional<FailureStreak::Alarm> alarm = streak.NoteFailure("crash", 7);
  for (int failures = 0; !alarm && failures < 100; ++failures) {
    alarm = streak.NoteFailure("crash", completed_at_the_end);
  }
  return alarm ? std::optional(alarm->others_succeed) : std::nullopt;
}

TEST(FailureStreak, DoesNotTakeItsOwnSuccessForAnotherWorkers) {
  EXPECT_EQ(OthersSucceedAfterAnOvertakenFailure(8), false);
  EXPECT_EQ(OthersSucceedAfterAnOvertakenFailure(9), true);
}

}  // namespace
}  // namespace natgrad::worker
