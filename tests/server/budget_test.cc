#include "tests/server/service_fixture.h"

namespace natgrad::server {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

using BudgetTest = ServiceTest;

TEST_F(BudgetTest, IsExactWithManyTrialsInFlight) {
  Create(kPlane, "max_evaluations: 10");
  EXPECT_THAT(Ask(7).trials(), SizeIs(7));
  EXPECT_THAT(Ask(7).trials(), SizeIs(3));
  for (int id = 10; id > 1; --id) Tell(id, id % 2 == 0 ? "value: 1" : "failure: 'diverged'");
  EXPECT_EQ(GetProgress().state(), v1::SESSION_STATE_ACTIVE);
  Tell(1, "value: 1");

  const v1::AskResponse response = Ask(7);
  EXPECT_THAT(response.trials(), IsEmpty());
  EXPECT_FALSE(response.has_retry_delay());
  EXPECT_EQ(response.progress().stop_reason(), v1::STOP_REASON_MAX_EVALUATIONS);
  EXPECT_THAT(response.progress().stop_message(), HasSubstr("10 evaluations"));
}

TEST_F(BudgetTest, LimitSetByHandStandsUntilTheDeclaredOneIsEdited) {
  Create(kPlane, "max_evaluations: 5 target: 1");
  const auto declare = [this](const std::string& budget) {
    return Unwrap(Update("declared_budget {" + budget + "}", "paths: 'declared_budget'")).budget();
  };
  const auto is = [](const std::string& budget) {
    const v1::Budget expected = Text{budget};
    return EqualsProto(expected);
  };
  ASSERT_THAT(Update("budget { max_evaluations: 50 }"), IsOk());
  CrashAndRestart();
  EXPECT_THAT(declare("max_evaluations: 5 target: 1"), is("max_evaluations: 50 target: 1"));
  EXPECT_THAT(declare("max_evaluations: 5"), is("max_evaluations: 50"));
  EXPECT_THAT(declare("max_evaluations: 6"), is("max_evaluations: 6"));
}

TEST_F(BudgetTest, RaisingItContinuesTheSession) {
  Create(kPlane, "max_evaluations: 5");
  EXPECT_THAT(Evaluate(100), SizeIs(5));
  const v1::Progress raised = Unwrap(Update("budget { max_evaluations: 8 }")).progress();
  EXPECT_EQ(raised.state(), v1::SESSION_STATE_ACTIVE);
  EXPECT_EQ(raised.stop_message(), "");
  EXPECT_THAT(Evaluate(100), SizeIs(3));
  ASSERT_THAT(Update("", "paths: 'budget.max_evaluations'"), IsOk());
  EXPECT_THAT(Evaluate(20), SizeIs(20));
}

TEST_F(BudgetTest, ImportsCostNothing) {
  Create(kPlane, "max_evaluations: 2");
  ASSERT_THAT(TryImport("trials { params { key: 'x' value { array { values: [1, 1] } } } "
                        "result { value: -1 } }"),
              IsOk());
  EXPECT_THAT(Evaluate(100), SizeIs(2));
  EXPECT_TRUE(GetSession().best_trial().imported());
}

TEST_F(BudgetTest, TargetFollowsTheDirectionAndNeedsFeasibility) {
  Create(kPlane + std::string("objectives { direction: DIRECTION_MAXIMIZE }"), "target: 10");
  Ask(4);
  Tell(1, "value: 9 constraints: 0");
  Tell(2, "value: 20 constraints: 0.1");
  EXPECT_EQ(GetProgress().state(), v1::SESSION_STATE_ACTIVE);
  Tell(3, "value: 10 constraints: -1");
  EXPECT_EQ(GetProgress().stop_reason(), v1::STOP_REASON_TARGET);

  Tell(4, "value: 11 constraints: -1");
  EXPECT_EQ(GetProgress().best_value(), 11);
}

TEST_F(BudgetTest, TimeCountsOnlyWhileTrialsRun) {
  Create(kPlane, "max_duration { seconds: 50 }");
  now_ += absl::Hours(1);
  AskOne();
  now_ += absl::Seconds(30);
  Tell(1, "value: 1");
  now_ += absl::Hours(1);
  AskOne();
  now_ += absl::Hours(1);
  CrashAndRestart();
  now_ += absl::Seconds(19);
  AskOne();
  EXPECT_EQ(GetProgress().elapsed().seconds(), 49);

  now_ += absl::Seconds(1);
  service_->Sweep();
  EXPECT_EQ(GetProgress().stop_reason(), v1::STOP_REASON_MAX_DURATION);
}

TEST_F(BudgetTest, PausedSessionGivesNoTrialsButTakesResults) {
  Create();
  AskOne();
  EXPECT_EQ(Unwrap(Update("paused: true")).progress().state(), v1::SESSION_STATE_PAUSED);
  EXPECT_THAT(Ask().trials(), IsEmpty());
  EXPECT_TRUE(Ask().has_retry_delay());
  EXPECT_EQ(Tell(1, "value: 1").state(), v1::TRIAL_STATE_COMPLETED);
  ASSERT_THAT(Update("paused: false", "paths: 'paused'"), IsOk());
  EXPECT_EQ(AskOne().id(), 2);
}

TEST_F(BudgetTest, BadUpdateChangesNothing) {
  const v1::Session before = Create(kPlane, "max_evaluations: 5");
  EXPECT_THAT(Update("paused: true budget { max_evaluations: 0 }"),
              IsFieldError("session.budget.max_evaluations", "at least 1"));
  EXPECT_THAT(Update("budget { target: nan }"), IsFieldError("session.budget.target", "finite"));
  EXPECT_THAT(Update("", "paths: 'spec.seed'"), IsFieldError("update_mask", "spec.seed"));
  EXPECT_THAT(GetSession(), EqualsProto(before));
}

}  // namespace
}  // namespace natgrad::server
