#include "core/support/random.h"
#include "tests/server/steering_fixture.h"

namespace natgrad::server {
namespace {

using StallTest = SteeringTest;

TEST_F(StallTest, StopsAfterEvaluationsWithoutAGainAndGoesOnWhenRaised) {
  Create(kPlane, "max_stall: 3");
  TellInTurn({"value: 5", "value: 6", "value: 4", "value: 4", "failure: 'no'"});
  CrashAndRestart();
  EXPECT_EQ(GetProgress().stall(), 2);
  TellInTurn({"value: 7"});
  EXPECT_EQ(GetProgress().stop_reason(), v1::STOP_REASON_MAX_STALL);
  EXPECT_EQ(Unwrap(Update("budget { max_stall: 4 }")).progress().state(), v1::SESSION_STATE_ACTIVE);
  EXPECT_FALSE(Unwrap(Update("", "paths: 'budget.max_stall'")).budget().has_max_stall());
  EXPECT_EQ(Update("budget { max_stall: 0 }").status().code(), absl::StatusCode::kInvalidArgument);
  EXPECT_EQ(Unwrap(Update("declared_budget { max_stall: 9 }", "paths: 'declared_budget'"))
                .budget()
                .max_stall(),
            9);
}

TEST_F(StallTest, NearerTrialIsAGainUntilOneIsFeasible) {
  Create();
  TellInTurn({"value: 1 constraints: 5", "value: 0 constraints: 6", "value: 1 constraints: 3"});
  EXPECT_EQ(GetProgress().stall(), 0);
  TellInTurn({"value: 1 constraints: 3"});
  EXPECT_EQ(GetProgress().stall(), 1);
  TellInTurn({"value: 9 constraints: 0", "value: 1 constraints: 1"});
  EXPECT_EQ(GetProgress().stall(), 1);
}

TEST_F(StallTest, ImportsDoNotCountButCanGain) {
  Create();
  TellInTurn({"value: 5", "value: 6"});
  const auto stall_after_import = [&](int value) {
    const std::string trial =
        absl::StrCat("trials { ", ParamsAt(1, value), "result { value: ", value, " } }");
    return Unwrap(TryImport(trial)).progress().stall();
  };
  EXPECT_EQ(stall_after_import(5), 1);
  EXPECT_EQ(stall_after_import(4), 0);
}

TEST_F(StallTest, AbandonedTrialCountsOnceAndItsLateGainRevives) {
  Create(kPlane + std::string("max_attempts: 1"), "max_stall: 2");
  TellInTurn({"value: 5"});
  Ask(2, "w");
  ASSERT_THAT(service_->ReleaseLeases(Text{"session_id: 's' worker: 'w'"}), IsOk());
  EXPECT_EQ(GetProgress().stop_reason(), v1::STOP_REASON_MAX_STALL);
  Tell(2, "value: 6");
  EXPECT_EQ(GetProgress().stall(), 2);
  Tell(3, "value: 4");
  EXPECT_EQ(GetProgress().state(), v1::SESSION_STATE_ACTIVE);
}

TEST_F(StallTest, StalledSessionEvaluatesOnlyEnqueuedTrials) {
  Create(kPlane, "max_stall: 1");
  TellInTurn({"value: 5", "value: 6"});
  Enqueue(DesignAt(1, 2));
  Restart();
  EXPECT_EQ(Ask(3).trials_size(), 1);
  Tell(3, "value: 7");
  EXPECT_EQ(GetProgress().stop_reason(), v1::STOP_REASON_MAX_STALL);
}

TEST_F(StallTest, LuckyRepeatOfTheBestPointIsNoGain) {
  Create(kPlane + std::string("noisy: true"));
  Enqueue(DesignAt(1, 2) + DesignAt(1, 2) + DesignAt(1, 2));
  TellInTurn({"value: 5", "value: 4", "value: 3"});
  EXPECT_EQ(GetProgress().stall(), 2);
}

TEST_F(StallTest, NoisySearchStopsOnlyOnceItHasFoundTheBowl) {
  Create(kPlane + std::string("noisy: true seed: 1 algorithm: 'cma-es'"),
         "max_stall: 40 max_evaluations: 2000");
  Random noise(1);
  for (v1::AskResponse asked = Ask(); !asked.trials().empty(); asked = Ask()) {
    double value = noise.Uniform(-0.1, 0.1);
    for (const double x : asked.trials(0).params().at("x").array().values()) {
      value += (x - 3) * (x - 3);
    }
    Tell(asked.trials(0).id(), absl::StrCat("value: ", value));
  }
  EXPECT_EQ(GetProgress().stop_reason(), v1::STOP_REASON_MAX_STALL);
  EXPECT_LT(GetProgress().best_value(), 0.3);
}

}  // namespace
}  // namespace natgrad::server
