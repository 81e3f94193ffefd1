#include <future>
#include <thread>

#include "server/spec/limits.h"
#include "tests/server/service_fixture.h"

namespace natgrad::server {
namespace {

using testing::HasSubstr;

class ProjectLimitsTest : public ServiceTest {
 protected:
  void Limit(ProjectLimits limits, const std::string& project = kDefaultProject) {
    service_.reset();
    service_ = std::make_unique<Service>(*store_, [this] { return now_; }, project, limits);
  }

  absl::Status Make(const std::string& id, const std::string& spec = kPlane) {
    return service_
        ->CreateSession(Text{absl::StrCat("session { id: '", id, "' spec {", spec, "} }")})
        .status();
  }

  absl::StatusOr<v1::AskResponse> AskOf(const std::string& id, int count = 1) {
    return service_->Ask(Text{absl::StrCat("session_id: '", id, "' count: ", count)});
  }

  static constexpr char kWide[] =
      "parameters { name: 'x' vector { size: 200 lower: 0 upper: 1 } } algorithm: 'cma-es'";
};

TEST_F(ProjectLimitsTest, SessionPastTheLimitIsRefusedUntilOneIsDeleted) {
  Limit({.sessions = 2});
  ASSERT_THAT(Make("a"), IsOk());
  EXPECT_FALSE(Make("bad", "").ok());
  ASSERT_THAT(Make("b"), IsOk());
  EXPECT_TRUE(absl::IsResourceExhausted(Make("c")));
  EXPECT_THAT(std::string(Make("c").message()), HasSubstr("limit of 2 sessions"));
  EXPECT_THAT(Make("a"), IsOk());
  ASSERT_THAT(service_->DeleteSession(Text{"session_id: 'a'"}), IsOk());
  EXPECT_THAT(Make("c"), IsOk());
  Limit({.sessions = 2});
  EXPECT_TRUE(absl::IsResourceExhausted(Make("d")));
  Limit({.sessions = 2}, "other");
  EXPECT_THAT(Make("d"), IsOk());
}

TEST_F(ProjectLimitsTest, CreationsAtOnceDoNotPassTheLimit) {
  Limit({.sessions = 5});
  {
    std::vector<std::jthread> callers(20);
    for (size_t i = 0; i < callers.size(); ++i) {
      callers[i] = std::jthread([this, i] { Make(absl::StrCat(i)).IgnoreError(); });
    }
  }
  EXPECT_THAT(Unwrap(service_->CountSessions()), testing::AllOf(testing::Gt(0), testing::Le(5)));
}

TEST_F(ProjectLimitsTest, SessionsShareTheRunningTrialsAndResultsAreAlwaysTaken) {
  Limit({.running_trials = 5});
  Create(kPlane + std::string("lease_duration { seconds: 30 }"));
  ASSERT_THAT(Make("b"), IsOk());
  EXPECT_EQ(Ask(3).limit_reached(), "");
  EXPECT_EQ(Unwrap(AskOf("b", 3)).trials_size(), 2);
  const v1::AskResponse refused = Ask();
  EXPECT_TRUE(refused.trials().empty() && refused.has_retry_delay());
  EXPECT_THAT(refused.limit_reached(), HasSubstr("limit of 5 running trials"));
  EXPECT_EQ(Unwrap(service_->TellAndAsk(
                       Text{"session_id: 's' count: 9 results { trial_id: 1 value: 1 }"}))
                .trials_size(),
            1);
  ASSERT_THAT(service_->DeleteSession(Text{"session_id: 'b'"}), IsOk());
  EXPECT_EQ(service_->usage().running_trials, 3);
  now_ += absl::Seconds(61);
  service_->Sweep();
  EXPECT_EQ(service_->usage().running_trials, 0);
  EXPECT_EQ(service_->usage().expired_leases, 3);
}

TEST_F(ProjectLimitsTest, OptimizerThatCannotFitIsRefusedAndNotStored) {
  Limit({.optimizer_bytes = 100'000});
  const absl::Status refusal = Make("a", kWide);
  EXPECT_TRUE(absl::IsResourceExhausted(refusal));
  EXPECT_THAT(std::string(refusal.message()), HasSubstr("limit of 100000"));
  EXPECT_EQ(Unwrap(service_->CountSessions()), 0);
  EXPECT_EQ(service_->usage().optimizer_bytes, 0);
}

TEST_F(ProjectLimitsTest, IdleSessionsMakeRoomAndBusyOnesKeepTheirs) {
  ASSERT_THAT(Make("a", kWide), IsOk());
  Limit({.optimizer_bytes = service_->usage().optimizer_bytes});
  ASSERT_THAT(AskOf("a"), IsOk());
  EXPECT_TRUE(absl::IsResourceExhausted(Make("b", kWide)));
  now_ += absl::Seconds(3);
  ASSERT_THAT(Make("b", kWide), IsOk());
  EXPECT_TRUE(absl::IsUnavailable(AskOf("a").status()));
  now_ += absl::Seconds(3);
  EXPECT_EQ(Unwrap(AskOf("a")).trials(0).id(), 2);
}

TEST_F(ProjectLimitsTest, SlowSessionRefusesCallsPastItsQueue) {
  const Environment environment{.store = store_.get(), .clock = [this] { return now_; }};
  SessionCache cache(environment);
  std::promise<void> refused;
  const std::shared_future<void> one_refusal = refused.get_future();
  std::vector<std::jthread> callers(kMaxCallsInSession + 1);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      const absl::Status status = cache.Use("slow", [&](StoreWriter&, std::unique_ptr<Session>&) {
        one_refusal.wait();
        return absl::OkStatus();
      });
      if (absl::IsUnavailable(status)) refused.set_value();
    });
  }
  callers.clear();
  EXPECT_EQ(cache.size(), 0);
}

}  // namespace
}  // namespace natgrad::server
