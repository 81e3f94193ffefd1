#include "server/spec/limits.h"
#include "tests/server/service_fixture.h"

namespace natgrad::server {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class LeaseTest : public ServiceTest {
 protected:
  LeaseTest() {
    Create(kPlane + std::string("lease_duration { seconds: 10 } max_attempts: 2"),
           "max_evaluations: 1");
  }

  bool Renew(int attempt) {
    return Unwrap(service_->RenewLeases(Text{"session_id: 's' leases { trial_id: 1 attempt: " +
                                             std::to_string(attempt) + "}"}))
        .lost_trial_ids()
        .empty();
  }

  void Pass(int seconds) {
    now_ += absl::Seconds(seconds);
    service_->Sweep();
  }
};

TEST_F(LeaseTest, ExpiredTrialGoesToAnotherWorker) {
  const v1::Trial first = AskOne("a");
  now_ += absl::Seconds(9);
  const v1::AskResponse early = Ask(1, "b");
  EXPECT_THAT(early.trials(), IsEmpty());
  EXPECT_TRUE(early.has_retry_delay());

  now_ += absl::Seconds(1);
  const v1::Trial second = AskOne("b");
  EXPECT_EQ(second.id(), first.id());
  EXPECT_THAT(second.params().at("x"), EqualsProto(first.params().at("x")));
  EXPECT_EQ(second.seed(), first.seed());
  EXPECT_EQ(second.attempt(), 2);
  EXPECT_EQ(second.worker(), "b");
}

TEST_F(LeaseTest, RenewalKeepsTheTrial) {
  AskOne();
  for (int i = 0; i < 5; ++i) {
    Pass(9);
    EXPECT_TRUE(Renew(1));
    EXPECT_THAT(Ask().trials(), IsEmpty());
  }
}

TEST_F(LeaseTest, LapsedLeaseIsTakenUpAgainUntilTheTrialMovesOn) {
  AskOne();
  Pass(11);
  EXPECT_EQ(GetTrial(1).state(), v1::TRIAL_STATE_QUEUED);
  EXPECT_TRUE(Renew(1));
  EXPECT_EQ(GetTrial(1).state(), v1::TRIAL_STATE_RUNNING);

  Pass(11);
  AskOne();
  EXPECT_FALSE(Renew(1));
  EXPECT_TRUE(Renew(2));
}

TEST_F(LeaseTest, LateResultCountsOnce) {
  AskOne("a");
  Pass(11);
  AskOne("b");
  EXPECT_FALSE(Tell(1, "value: 3 attempt: 1").repeated());
  EXPECT_TRUE(Tell(1, "value: 3 attempt: 2").repeated());
  EXPECT_FALSE(Renew(2));
  EXPECT_EQ(GetProgress().evaluations(), 1);
  EXPECT_EQ(GetProgress().running(), 0);
}

TEST_F(LeaseTest, AttemptsAreBoundedAndAResultIsStillAccepted) {
  for (int attempt = 0; attempt < 2; ++attempt) {
    AskOne();
    Pass(11);
  }
  EXPECT_EQ(GetTrial(1).state(), v1::TRIAL_STATE_ABANDONED);
  EXPECT_THAT(GetTrial(1).reason(), HasSubstr("2 attempts"));
  EXPECT_EQ(GetProgress().stop_reason(), v1::STOP_REASON_MAX_EVALUATIONS);

  EXPECT_EQ(Tell(1, "value: 3").state(), v1::TRIAL_STATE_COMPLETED);
  CrashAndRestart();
  EXPECT_THAT(Ask().trials(), IsEmpty());
  const v1::Progress progress = GetProgress();
  EXPECT_EQ(progress.abandoned(), 0);
  EXPECT_EQ(progress.evaluations(), 1);
  EXPECT_EQ(progress.best_value(), 3);
  EXPECT_EQ(GetTrial(1).reason(), "");
}

TEST_F(LeaseTest, InterruptionQueuesThePointAtNoCost) {
  for (int attempt = 1; attempt < kMaxInterruptions; ++attempt) {
    ASSERT_EQ(AskOne().attempt(), attempt);
    ASSERT_EQ(Tell(1, "interruption: 'no licence'").state(), v1::TRIAL_STATE_QUEUED);
  }
  EXPECT_EQ(GetProgress().evaluations(), 0);
  EXPECT_FALSE(Renew(0));
  AskOne();
  EXPECT_EQ(Tell(1, "interruption: 'no licence'").state(), v1::TRIAL_STATE_ABANDONED);
}

TEST_F(LeaseTest, StaleInterruptionLeavesTheNewHolderAlone) {
  AskOne("a");
  Pass(11);
  AskOne("b");
  EXPECT_TRUE(Tell(1, "interruption: 'disk full' attempt: 1").repeated());
  EXPECT_EQ(GetTrial(1).state(), v1::TRIAL_STATE_RUNNING);
}

TEST_F(LeaseTest, RestartedWorkerGetsOnlyItsOwnTrialsBack) {
  ASSERT_THAT(Update("budget { max_evaluations: 3 }"), IsOk());
  Ask(1, "a");
  Ask(1, "b");
  Ask(1, "a");
  EXPECT_THAT(Unwrap(service_->ReleaseLeases(Text{"session_id: 's' worker: 'a'"})).trial_ids(),
              ElementsAre(1, 3));
  EXPECT_EQ(AskOne("a").id(), 1);
  EXPECT_EQ(AskOne("a").id(), 3);
}

TEST_F(LeaseTest, PointThatTakesItsWorkerDownEachTimeIsAbandoned) {
  for (int attempt = 0; attempt < 2; ++attempt) {
    AskOne("a");
    ASSERT_THAT(service_->ReleaseLeases(Text{"session_id: 's' worker: 'a'"}), IsOk());
  }
  EXPECT_EQ(GetTrial(1).state(), v1::TRIAL_STATE_ABANDONED);
}

TEST_F(LeaseTest, ThirdKillFailsThePoint) {
  for (const char* killed : {"true", "false", "true", "false"}) {
    AskOne();
    ASSERT_EQ(Tell(1, std::string("interruption: 'signal 9' killed: ") + killed).state(),
              v1::TRIAL_STATE_QUEUED);
  }
  CrashAndRestart();
  AskOne();
  EXPECT_EQ(Tell(1, "interruption: 'signal 9' killed: true").state(), v1::TRIAL_STATE_FAILED);
  EXPECT_EQ(GetTrial(1).failure_kind(), v1::FAILURE_KIND_KILLED);
  EXPECT_EQ(GetTrial(1).reason(), "killed 3 times, last: signal 9");
}

TEST_F(LeaseTest, OutageDoesNotExpireLeases) {
  AskOne();
  now_ += absl::Hours(1);
  CrashAndRestart();
  now_ += absl::Seconds(9);
  EXPECT_THAT(Ask().trials(), IsEmpty());
  now_ += absl::Seconds(1);
  EXPECT_EQ(AskOne().attempt(), 2);
}

using RestartTest = ServiceTest;

TEST_F(RestartTest, TrialIsNotAbandonedForTheOneThatKillsTheirWorker) {
  Create(kPlane + std::string("max_attempts: 3"), "max_evaluations: 2");
  for (const int trials : {2, 2, 1}) {
    ASSERT_EQ(Ask(2, "a").trials_size(), trials);
    ASSERT_THAT(service_->ReleaseLeases(Text{"session_id: 's' worker: 'a'"}), IsOk());
  }
  EXPECT_EQ(GetTrial(1).state(), v1::TRIAL_STATE_ABANDONED);
  EXPECT_EQ(AskOne("a").id(), 2);
}

// The lease is the default one, and the fixture's asks promise no renewals.
class ScriptTest : public ServiceTest {
 protected:
  ScriptTest() { Create(kPlane + std::string("algorithm: 'random'"), "max_evaluations: 3"); }
};

TEST_F(ScriptTest, SlowEvaluationIsPaidOnce) {
  AskOne("slow");
  now_ += absl::Hours(2);
  EXPECT_EQ(AskOne("quick").id(), 2);
  now_ += absl::Hours(1);
  Tell(2, "value: 2");
  EXPECT_EQ(AskOne("quick").id(), 3);
  Tell(3, "value: 3");
  now_ += absl::Hours(6);
  CrashAndRestart();
  now_ += absl::Minutes(5);
  EXPECT_THAT(Ask().trials(), IsEmpty());
  EXPECT_FALSE(Tell(1, "value: 1").repeated());
  EXPECT_EQ(GetTrial(1).attempt(), 1);
}

TEST_F(ScriptTest, TrialOfADeadScriptGoesOutLastAndAfterTenLongEvaluations) {
  AskOne("dead");
  for (const int id : {2, 3}) {
    ASSERT_EQ(AskOne().id(), id);
    now_ += absl::Minutes(1);
    Tell(id, "value: 1");
  }
  Restart();
  now_ += absl::Minutes(7);
  EXPECT_THAT(Ask().trials(), IsEmpty());
  now_ += absl::Minutes(1);
  EXPECT_EQ(AskOne().id(), 1);
}

TEST_F(ScriptTest, WorkerThatRenewsOrSaysItWillHasTheUsualLease) {
  ASSERT_THAT(service_->Ask(Text{"session_id: 's' renews: true"}), IsOk());
  AskOne();
  ASSERT_THAT(service_->RenewLeases(Text{"session_id: 's' leases { trial_id: 2 }"}), IsOk());
  now_ += absl::Seconds(60);
  EXPECT_EQ(AskOne().id(), 1);
  EXPECT_EQ(AskOne().id(), 2);
}

}  // namespace
}  // namespace natgrad::server
