#include <set>

#include "tests/server/steering_fixture.h"

namespace natgrad::server {
namespace {

using EnqueueTest = SteeringTest;

TEST_F(EnqueueTest, DesignsGoOutFirstAndInOrder) {
  Create();
  Evaluate(3);
  const auto response = Enqueue(DesignAt(1, 2) + DesignAt(3, 4));
  EXPECT_EQ(response.progress().queued(), 2);
  CrashAndRestart();
  const v1::AskResponse asked = Ask(3);
  ASSERT_EQ(asked.trials_size(), 3);
  EXPECT_EQ(asked.trials(0).params().at("x").array().values(1), 2);
  EXPECT_EQ(asked.trials(1).params().at("x").array().values(1), 4);
  EXPECT_EQ(asked.trials(1).id(), response.acknowledgements(1).trial_id());
  EXPECT_TRUE(asked.trials(1).enqueued());
  EXPECT_FALSE(asked.trials(1).ticket().empty());
  EXPECT_FALSE(asked.trials(2).enqueued());
}

TEST_F(EnqueueTest, OneBadDesignRefusesAll) {
  Create();
  const absl::Status refusal = TryEnqueue(DesignAt(1, 2) + DesignAt(3, 40)).status();
  EXPECT_THAT(std::string(refusal.message()), testing::HasSubstr("designs[1].params"));
  EXPECT_EQ(GetProgress().queued(), 0);
}

TEST_F(EnqueueTest, QueueLongerThanTheBudgetWaits) {
  Create(kPlane, "max_evaluations: 2");
  Enqueue(DesignAt(1, 1) + DesignAt(2, 2) + DesignAt(3, 3));
  EXPECT_EQ(Ask(5).trials_size(), 2);
  Tell(1, "value: 1");
  Tell(2, "value: 2");
  EXPECT_EQ(GetProgress().stop_reason(), v1::STOP_REASON_MAX_EVALUATIONS);
  EXPECT_EQ(GetProgress().queued(), 1);
  ASSERT_THAT(Update("budget { max_evaluations: 5 }"), IsOk());
  const std::vector<v1::Trial> rest = Evaluate(10);
  ASSERT_EQ(rest.size(), 3);
  EXPECT_EQ(rest[0].id(), 3);
}

TEST_F(EnqueueTest, QueueHasALimit) {
  Create("parameters { name: 'x' bits { size: 8 } } noisy: true algorithm: 'random'");
  v1::EnqueueTrialsRequest request = Text{"session_id: 's'"};
  v1::Design design;
  *design.mutable_params() = AskOne().params();
  for (int i = 0; i < 10'000; ++i) *request.add_designs() = design;
  for (int i = 0; i < 9; ++i) ASSERT_THAT(service_->EnqueueTrials(request), IsOk());
  EXPECT_EQ(service_->EnqueueTrials(request).status().code(), absl::StatusCode::kResourceExhausted);
  EXPECT_EQ(GetProgress().queued(), 90'000);
}

TEST_F(EnqueueTest, PointIsAddedOnceWithoutNoise) {
  Create();
  const auto first = Enqueue(DesignAt(1, 2) + DesignAt(1, 2));
  EXPECT_TRUE(first.acknowledgements(1).repeated());
  Evaluate(1);
  EXPECT_THAT(Enqueue(DesignAt(1, 2)).acknowledgements(0),
              EqualsProto(v1::Acknowledgement(
                  Text{"trial_id: 1 state: TRIAL_STATE_COMPLETED repeated: true"})));
  Retract(1);
  EXPECT_EQ(Enqueue(DesignAt(1, 2) + "only_missing: true").progress().queued(), 0);
  EXPECT_EQ(Enqueue(DesignAt(1, 2)).acknowledgements(0).trial_id(), 2);
}

TEST_F(EnqueueTest, EachDesignIsADrawUnderNoise) {
  Create(kPlane + std::string("noisy: true"));
  const std::string twice = DesignAt(1, 2) + DesignAt(1, 2);
  EXPECT_EQ(Enqueue(twice + "request_id: 'a'").progress().queued(), 2);
  EXPECT_EQ(Enqueue(twice + "request_id: 'a'").progress().queued(), 2);
  EXPECT_EQ(Enqueue(twice + DesignAt(1, 2) + "only_missing: true").progress().queued(), 3);
  EXPECT_EQ(Enqueue(twice).progress().queued(), 5);
}

TEST_F(EnqueueTest, ImportSettlesAQueuedDesign) {
  Create(kPlane + std::string("schedule: SCHEDULE_GENERATIONAL"), "max_evaluations: 3");
  Enqueue(DesignAt(1, 2));
  const std::string row = "trials { " + ParamsAt(1, 2) + "result { value: 7 } }";
  for (const bool repeated : {false, true}) {
    const v1::ImportTrialsResponse response = Unwrap(TryImport(row));
    EXPECT_EQ(response.acknowledgements(0).trial_id(), 1);
    EXPECT_EQ(response.acknowledgements(0).repeated(), repeated);
    EXPECT_EQ(response.progress().queued(), 0);
    CrashAndRestart("DELETE FROM snapshots");
  }
  EXPECT_EQ(GetTrial(1).value(), 7);
  EXPECT_EQ(Evaluate(9).size(), 3);
}

TEST_F(EnqueueTest, ImportedDrawStandsForAJobsDesign) {
  Create(kPlane + std::string("noisy: true"));
  ASSERT_THAT(TryImport("trials { " + ParamsAt(1, 2) + "result { value: 7 } }"), IsOk());
  EXPECT_EQ(Enqueue(DesignAt(1, 2) + DesignAt(1, 2) + "only_missing: true").progress().queued(), 1);
}

TEST_F(EnqueueTest, SearchDoesNotRepeatARunningDesign) {
  for (const std::string schedule : {"SCHEDULE_ASYNCHRONOUS", "SCHEDULE_GENERATIONAL"}) {
    Create(kPlane + ("schedule: " + schedule), "max_evaluations: 12");
    Enqueue(DesignAt(0, 0));
    std::set<std::string> points;
    for (v1::AskResponse asked = Ask(4); !asked.trials().empty(); asked = Ask(4)) {
      CrashAndRestart();
      for (const v1::Trial& trial : asked.trials()) {
        points.insert(PointOf(trial));
        Tell(trial.id(), absl::StrCat("value: ", trial.id()));
      }
    }
    EXPECT_EQ(points.size(), 12) << schedule;
    DeleteSession();
  }
}

TEST_F(EnqueueTest, SmallSpaceIsExhaustedWithoutRepeats) {
  Create("parameters { name: 'x' integer { lower: 1 upper: 4 } }");
  Enqueue(
      "designs { params { key: 'x' value { integer: 2 } } } "
      "designs { params { key: 'x' value { integer: 3 } } }");
  const v1::AskResponse asked = Ask(10);
  EXPECT_EQ(asked.trials_size(), 4);
  Restart();
  for (const v1::Trial& trial : asked.trials()) {
    Tell(trial.id(), absl::StrCat("value: ", trial.id()));
  }
  EXPECT_EQ(GetProgress().stop_reason(), v1::STOP_REASON_EXHAUSTED);
}

TEST_F(EnqueueTest, GenerationsDoNotDependOnTheOrderOfTheDesignsResults) {
  std::vector<std::string> next_points;
  for (const bool reversed : {false, true}) {
    Create(kPlane + std::string("seed: 1 schedule: SCHEDULE_GENERATIONAL"));
    Enqueue(DesignAt(1, 2) + DesignAt(3, 4) + DesignAt(-1, 0));
    const v1::AskResponse asked = Ask(reversed ? 3 : 5);
    ASSERT_EQ(asked.trials_size(), 3);
    for (const int i : {0, 1, 2}) {
      const int position = reversed ? 2 - i : i;
      Tell(asked.trials(position).id(), absl::StrCat("value: ", position));
    }
    next_points.push_back(PointOf(AskOne()));
    DeleteSession();
  }
  EXPECT_EQ(next_points[0], next_points[1]);
}

TEST_F(EnqueueTest, SessionThatGaveUpStillEvaluatesDesigns) {
  Create(kPlane + std::string("options { fields { key: 'patience' value { number_value: 2 } } }"));
  TellInTurn({"failure: 'no'", "failure: 'no'"});
  ASSERT_EQ(GetProgress().stop_reason(), v1::STOP_REASON_ALL_FAILED);
  EXPECT_EQ(Enqueue(DesignAt(1, 2)).progress().state(), v1::SESSION_STATE_ACTIVE);
  EXPECT_EQ(Ask(3).trials_size(), 1);
  Tell(3, "failure: 'no'");
  EXPECT_EQ(GetProgress().stop_reason(), v1::STOP_REASON_ALL_FAILED);
}

TEST_F(EnqueueTest, SessionAtItsTargetKeepsDesignsQueued) {
  Create(kPlane, "target: 1");
  TellInTurn({"value: 0"});
  EXPECT_EQ(Enqueue(DesignAt(1, 2)).progress().stop_reason(), v1::STOP_REASON_TARGET);
  EXPECT_TRUE(Ask().trials().empty());
}

TEST_F(EnqueueTest, AbandonedDesignHoldsUpNoGeneration) {
  Create(
      kPlane +
      std::string("schedule: SCHEDULE_GENERATIONAL max_attempts: 2 lease_duration {seconds: 1}"));
  Enqueue(DesignAt(1, 2));
  for (const int attempt : {1, 2}) {
    EXPECT_EQ(AskOne().attempt(), attempt);
    now_ += absl::Minutes(2);
  }
  EXPECT_FALSE(AskOne().enqueued());
  EXPECT_EQ(GetTrial(1).state(), v1::TRIAL_STATE_ABANDONED);
}

TEST_F(EnqueueTest, NoisySearchStillEndsWithRepeats) {
  Create(kPlane + std::string("noisy: true seed: 1 algorithm: 'random'"), "max_evaluations: 40");
  std::string designs;
  for (int i = 0; i < 20; ++i) designs += DesignAt(-5, 0.1 * i);
  Enqueue(designs);
  EXPECT_EQ(Evaluate(50).size(), 40);
  EXPECT_GT(GetProgress().best_estimate().results(), 1);
}

}  // namespace
}  // namespace natgrad::server
