#include <future>
#include <thread>

#include "tests/server/service_fixture.h"

namespace natgrad::server {
namespace {

using absl::StatusCode;

using SessionTest = ServiceTest;

TEST_F(SessionTest, DefaultsAreFilledInAndADrawnSeedIsKept) {
  const v1::Session session = Create();
  EXPECT_EQ(session.spec().algorithm(), "auto");
  EXPECT_NE(session.chosen_algorithm(), "auto");
  EXPECT_EQ(session.spec().objectives(0).metric(), "value");
  EXPECT_EQ(session.spec().lease_duration().seconds(), 60);
  EXPECT_TRUE(session.spec().has_seed());
  Restart();
  EXPECT_THAT(Create(), EqualsProto(session));
}

TEST_F(SessionTest, DifferentSpecIsRefusedWithTheDifference) {
  const std::string a = "parameters { name: 'a' real { lower: 0 upper: 1 } } ";
  Create(a + kPlane + "seed: 1");
  EXPECT_THAT(TryCreate(kPlane + a), IsOk());
  const auto differs = [](const char* text) { return IsError(StatusCode::kAlreadyExists, text); };
  EXPECT_THAT(
      TryCreate(kPlane + std::string("parameters { name: 'a' real { lower: 0 upper: 2 } }")),
      differs("parameter \"a\" is modified: real.upper: 1 -> 2"));
  EXPECT_THAT(TryCreate(a), differs("also has the parameter \"x\""));
  EXPECT_THAT(TryCreate(a + kPlane + "parameters { name: 'b' bits { size: 1 } }"),
              differs("no parameter \"b\""));
  EXPECT_THAT(TryCreate(a + kPlane + "seed: 0"), differs("session.spec.seed: "));
  EXPECT_THAT(TryCreate(a + kPlane + "constraints { metric: 'heat' upper: 1 }"),
              differs("session.spec.constraints: "));
  EXPECT_THAT(TryCreate(a + kPlane + "options { fields { key: 'k' value { number_value: 1 } } }"),
              differs("session.spec.options: "));
}

TEST_F(SessionTest, BadSpecNamesItsFieldAndCreatesNothing) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"parameters { name: 'a' }", "parameters[1].kind"},
      {"parameters { name: 'a\\n' bits { size: 1 } }", "parameters[1].name"},
      {"parameters { name: 'a' real { lower: 0 } }", "parameters[1].real.upper"},
      {"parameters { name: 'a' choice { options { real: 1 } options { integer: 1 } } }",
       "parameters[1].choice.options[1]"},
      {"parameters { name: 'a' choice { options { real: 1 } } initial { real: 2 } }",
       "parameters[1].initial"},
      {"objectives {} objectives {}", "objectives[1].metric"},
      {"constraints { metric: 'm' }", "constraints[0]"},
      {"constraints { metric: 'm' lower: 2 upper: 1 }", "constraints[0].lower"},
      {"algorithm: 'magic'", "algorithm"},
      {"options { fields { key: 'magic' value { number_value: 1 } } }", "options.magic"},
      {"schedule: 7", "schedule"},
      {"lease_duration { nanos: 1 }", "lease_duration"},
      {"max_attempts: -1", "max_attempts"}};
  for (const auto& [fault, field] : cases) {
    EXPECT_THAT(TryCreate(kPlane + fault), IsFieldError("session.spec." + field, ""));
  }
  EXPECT_THAT(service_->Ask(Text{"session_id: 's'"}), IsError(StatusCode::kNotFound, "session_id"));
  EXPECT_EQ(service_->sessions_in_memory(), 0);
}

TEST_F(SessionTest, DeletedIdStartsAfresh) {
  Create();
  Evaluate(3);
  ASSERT_THAT(service_->DeleteSession(Text{"session_id: 's'"}), IsOk());
  EXPECT_THAT(service_->DeleteSession(Text{"session_id: 's'"}), IsError(StatusCode::kNotFound, ""));
  EXPECT_THAT(service_->DeleteSession(Text{"session_id: 's' allow_missing: true"}), IsOk());
  EXPECT_EQ(Create("parameters { name: 'x' bits { size: 3 } }").progress().completed(), 0);
  EXPECT_EQ(AskOne().id(), 4);
}

TEST_F(SessionTest, ConcurrentWorkersShareOneSessionAndSpendItsBudgetExactly) {
  std::atomic<size_t> evaluations = 0;
  {
    std::vector<std::jthread> workers(32);
    for (std::jthread& worker : workers) {
      worker = std::jthread([&] {
        Create(kPlane, "max_evaluations: 200");
        evaluations += Evaluate(200).size();
      });
    }
  }
  EXPECT_EQ(evaluations, 200);
  EXPECT_EQ(GetProgress().completed(), 200);
}

TEST_F(SessionTest, BusySessionHoldsUpNoOtherAndNoSweep) {
  const Environment environment{.store = store_.get(), .clock = [this] { return now_; }};
  SessionCache cache(environment);
  std::promise<void> entered;
  std::promise<void> released;
  const std::jthread slow([&] {
    EXPECT_THAT(cache.Use("slow",
                          [&](StoreWriter&, std::unique_ptr<Session>&) {
                            entered.set_value();
                            released.get_future().wait();
                            return absl::OkStatus();
                          }),
                IsOk());
  });
  entered.get_future().wait();
  EXPECT_THAT(
      cache.Use("quick", [](StoreWriter&, std::unique_ptr<Session>&) { return absl::OkStatus(); }),
      IsOk());
  cache.Sweep();
  released.set_value();
}

}  // namespace
}  // namespace natgrad::server
