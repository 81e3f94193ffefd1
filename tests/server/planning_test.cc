// Asks whose points need a plan. The tests make a call's visits one by one, so that they can put
// other calls and crashes between them.
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/registry.h"
#include "server/records/history.h"
#include "server/session/pending_ask.h"
#include "tests/server/service_fixture.h"

namespace natgrad::server {
namespace {

using testing::SizeIs;

// The session "s" of `auto`, with eight results and with two trials running.
class PlanningTest : public ServiceTest {
 protected:
  using Response = v1::TellAndAskResponse;

  PlanningTest() {
    Create(kPlane + std::string("seed: 1"), "max_evaluations: 100");
    Evaluate(8);
    const v1::AskResponse running = Ask(2);
    first_ = running.trials(0).id();
    second_ = running.trials(1).id();
    Load();
  }

  // From here on, calls go to `session_` and not to the service.
  void Load() {
    session_.reset();
    Restart();
    environment_.store = store_.get();
    session_ = Unwrap(Session::Load(environment_, *store_, Row()));
  }

  SessionRow Row() { return Unwrap(ReadSessionRow(*store_, {kDefaultProject, "s"})); }

  std::optional<Response> Visit(const std::string& request, int count, PendingAsk& ask) {
    std::optional<Response> response = Unwrap(session_->TellAndAsk(Text{request}, count, ask));
    EXPECT_THAT(store_->Await(session_->last_write()), IsOk());
    return response;
  }

  Response Finish(const std::string& request, int count, PendingAsk& ask) {
    while (true) {
      if (std::optional<Response> response = Visit(request, count, ask)) return *response;
      ask.Work();
    }
  }

  // Nothing if the call cannot be answered without a plan.
  std::optional<Response> AtOnce(const std::string& request, int count) {
    PendingAsk ask;
    return Visit(request, count, ask);
  }

  static std::string ResultOf(int64_t id, const std::string& result) {
    return absl::StrCat("results { trial_id: ", id, " ", result, " } ");
  }

  int StoredPlans() {
    int plans = 0;
    const auto count = [&plans](int64_t, const storage::Event& event) -> absl::StatusOr<bool> {
      plans += std::ranges::count_if(event.steps(), &storage::Step::has_adopted);
      return true;
    };
    EXPECT_THAT(History(*store_, Row().key).VisitEvents(0, count), IsOk());
    return plans;
  }

  // Whether a plan for three points, of which one was handed out, still serves after a crash.
  // `tamper` is SQL to run on the stored events.
  bool PlanOutlastsCrash(const std::string& tamper) {
    PendingAsk ask;
    EXPECT_FALSE(Visit("", 3, ask));
    ask.Work();
    EXPECT_TRUE(Visit("", 1, ask));
    session_.reset();
    CrashAndRestart("DELETE FROM snapshots;" + tamper);
    Load();
    return AtOnce("", 2).has_value();
  }

  Environment environment_{.clock = [this] { return now_; }, .project = kDefaultProject};
  std::unique_ptr<Session> session_;
  int64_t first_ = 0;
  int64_t second_ = 0;
};

TEST_F(PlanningTest, OnlyAsksForNewPointsWaitWhileAPlanIsComputed) {
  const int plans = StoredPlans();
  PendingAsk computing;
  ASSERT_FALSE(Visit("", 3, computing));

  EXPECT_TRUE(AtOnce(ResultOf(first_, "value: 1"), 0));
  EXPECT_EQ(AtOnce(ResultOf(second_, "interruption: 'test' attempt: 1"), 1).value().trials(0).id(),
            second_);
  PendingAsk waiting;
  EXPECT_FALSE(Visit("", 2, waiting));

  computing.Work();
  EXPECT_THAT(Visit("", 3, computing).value().trials(), SizeIs(3));
  waiting.Work();
  EXPECT_THAT(Finish("", 2, waiting).trials(), SizeIs(2));
  EXPECT_EQ(StoredPlans(), plans + 2);
}

TEST_F(PlanningTest, RefusedCallChangesNothingAndHoldsUpNoAsk) {
  const int64_t revision = GetProgress().revision();
  PendingAsk refused;
  const Text request{ResultOf(first_, "value: 1") + ResultOf(999, "value: 1")};
  EXPECT_TRUE(absl::IsNotFound(session_->TellAndAsk(request, 1, refused).status()));
  PendingAsk ask;
  ASSERT_FALSE(Visit("", 1, ask));
  EXPECT_EQ(GetProgress().revision(), revision);
  ask.Work();
  EXPECT_TRUE(Visit("", 1, ask));
}

TEST_F(PlanningTest, CallThatIsRepeatedAfterACrashInItsPlanCountsOnce) {
  const std::string request = ResultOf(first_, "value: 1") + "request_id: 'once'";
  ASSERT_FALSE(AtOnce(request, 2));
  EXPECT_EQ(GetTrial(first_).value(), 1);
  Load();
  PendingAsk ask;
  const Response answer = Finish(request, 2, ask);
  EXPECT_FALSE(answer.acknowledgements(0).repeated());
  EXPECT_THAT(answer.trials(), SizeIs(2));
  Load();
  EXPECT_THAT(AtOnce(request, 2).value(), EqualsProto(answer));
}

// Loading the session again stands in for another replica, whose asks do not wait for this one's.
TEST_F(PlanningTest, OutdatedPlanIsNotAdoptedAndTheAskIsAnsweredAllTheSame) {
  const int plans = StoredPlans();
  PendingAsk loser;
  ASSERT_FALSE(Visit("", 1, loser));
  for (const bool answered : {false, true}) {
    loser.Work();
    Load();
    PendingAsk winner;
    Finish("", 1, winner);
    EXPECT_EQ(Visit("", 1, loser).has_value(), answered);
  }
  EXPECT_EQ(StoredPlans(), plans + 3);
}

TEST_F(PlanningTest, RecoveryAdoptsAStoredPlan) { EXPECT_TRUE(PlanOutlastsCrash("")); }

TEST_F(PlanningTest, RecoverySkipsAPlanOfAnotherVersion) {
  const auto field_in_hex = [](int version) {
    storage::Plan plan;
    plan.set_state_version(version);
    return absl::BytesToHexString(plan.SerializeAsString()) + "12";  // The next field's tag.
  };
  const int version = StateVersion("real-portfolio");
  const std::string other_version =
      absl::StrCat("UPDATE events SET body = CAST(replace(body, x'", field_in_hex(version), "', x'",
                   field_in_hex(version + 1), "') AS BLOB)");
  EXPECT_FALSE(PlanOutlastsCrash(other_version));
}

}  // namespace
}  // namespace natgrad::server
