#include "tests/server/service_fixture.h"

namespace natgrad::server {
namespace {

// One trial runs, on its only attempt, under a lease of 5 minutes. The parameter is the jump in
// hours.
class ClockJumpTest : public ServiceTest, public testing::WithParamInterface<int> {
 protected:
  ClockJumpTest() {
    Start();
    Create(kPlane + std::string("lease_duration { seconds: 300 } max_attempts: 1"),
           "max_duration { seconds: 400 }");
    AskOne();
  }

  ~ClockJumpTest() override { service_.reset(); }

  void Start() {
    service_ = std::make_unique<Service>(
        *store_, Clock([this] { return now_ + error_; }, [this] { return now_; }));
  }

  void Jump() { error_ += absl::Hours(GetParam()); }

  void Pass(int seconds) {
    for (int i = 0; i < seconds; ++i) {
      now_ += absl::Seconds(1);
      service_->Sweep();
    }
  }

  // Asking loads the session, and expires what is due.
  v1::TrialState StateAfter(int seconds) {
    Pass(seconds);
    Ask();
    return GetTrial(1).state();
  }

  void ExpectOneFullLease() {
    EXPECT_EQ(StateAfter(0), v1::TRIAL_STATE_RUNNING);
    // Long enough for the session to leave memory in between.
    EXPECT_EQ(StateAfter(150), v1::TRIAL_STATE_RUNNING);
    EXPECT_EQ(StateAfter(149), v1::TRIAL_STATE_RUNNING);
    EXPECT_EQ(StateAfter(2), v1::TRIAL_STATE_ABANDONED);
  }

  absl::Duration error_;
};

TEST_P(ClockJumpTest, LeaseLastsOneTermFromTheJump) {
  Pass(5);
  Jump();
  ExpectOneFullLease();
}

TEST_P(ClockJumpTest, SoDoesOneOfASessionOutOfMemory) {
  Pass(200);
  ASSERT_EQ(service_->sessions_in_memory(), 0);
  Jump();
  ExpectOneFullLease();
}

TEST_P(ClockJumpTest, SoDoesOneAcrossARestart) {
  service_.reset();
  Jump();
  Start();
  ExpectOneFullLease();
}

TEST_P(ClockJumpTest, SoDoesOneOfAServerThatStoodStill) {
  now_ += absl::Hours(std::abs(GetParam()));
  ExpectOneFullLease();
}

TEST_P(ClockJumpTest, SoDoesOneOfAServerThatStoodStillForPartOfALease) {
  Pass(100);
  now_ += absl::Seconds(210);
  ExpectOneFullLease();
}

TEST_P(ClockJumpTest, TimeLimitCountsOnlyTheTimeThatPassed) {
  Pass(20);
  Jump();
  Pass(31);
  const v1::Progress progress = Ask().progress();
  EXPECT_NEAR(progress.elapsed().seconds(), 50, 1);
  EXPECT_EQ(progress.state(), v1::SESSION_STATE_ACTIVE);
}

INSTANTIATE_TEST_SUITE_P(Hours, ClockJumpTest, testing::Values(-10'000, -1, 1, 10'000));

}  // namespace
}  // namespace natgrad::server
