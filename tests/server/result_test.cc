#include "tests/server/service_fixture.h"

namespace natgrad::server {
namespace {

using absl::StatusCode;
using testing::HasSubstr;

using ResultTest = ServiceTest;

TEST_F(ResultTest, DifferentValueIsRefusedAndShowsTheStoredOne) {
  Create();
  Ask(2);
  Tell(1, "value: 0.1");
  CrashAndRestart();
  EXPECT_TRUE(Tell(1, "value: 0.1").repeated());
  EXPECT_THAT(TryTell("results { trial_id: 2 value: 5 } results { trial_id: 1 value: 0.2 }"),
              IsError(StatusCode::kAlreadyExists,
                      "results[1]: trial 1 has already finished with the value 0.1"));
  EXPECT_THAT(TryTell("results { trial_id: 1 failure: 'no' }"),
              IsError(StatusCode::kAlreadyExists, "0.1"));
  EXPECT_EQ(GetTrial(2).state(), v1::TRIAL_STATE_RUNNING);
}

TEST_F(ResultTest, NonFiniteNumbersAreFailuresAndTheReplySaysSo) {
  Create(kPlane + std::string("constraints { metric: 'heat' upper: 1 }"));
  for (const std::string result : {"value: nan metrics { key: 'heat' value: 0 }",
                                   "value: -inf metrics { key: 'heat' value: 0 }",
                                   "value: 1 constraints: inf metrics { key: 'heat' value: 0 }",
                                   "value: 1 metrics { key: 'heat' value: nan }"}) {
    const int64_t id = AskOne().id();
    const v1::Acknowledgement answer = Tell(id, result);
    EXPECT_EQ(answer.state(), v1::TRIAL_STATE_FAILED) << result;
    EXPECT_THAT(answer.note(), HasSubstr("counts as a failure"));
    EXPECT_FALSE(GetTrial(id).has_value());
    EXPECT_TRUE(Tell(id, result).repeated());
  }
  EXPECT_FALSE(GetSession().has_best_trial());
}

TEST_F(ResultTest, GoalIsDeclaredOverMetrics) {
  Create(kPlane + std::string("objectives { metric: 'loss' } "
                              "constraints { metric: 'gain' lower: 1 upper: 2 }"));
  Ask(3);
  const auto tell = [&](int id, const std::string& loss, const std::string& gain) {
    Tell(id, "metrics { key: 'loss' value: " + loss + "} metrics { key: 'gain' value: " + gain +
                 "} metrics { key: 'aside' value: nan }");
  };
  tell(1, "0", "0.5");
  tell(2, "1", "2.5");
  EXPECT_FALSE(GetSession().has_best_trial());
  tell(3, "7", "2");
  EXPECT_EQ(GetSession().best_trial().id(), 3);
  EXPECT_EQ(GetSession().best_trial().value(), 7);
}

TEST_F(ResultTest, BadResultNamesItsFieldAndChangesNothing) {
  Create(kPlane + std::string("constraints { metric: 'heat' upper: 1 }"));
  Ask(3);
  const std::string heat = " metrics { key: 'heat' value: 0 } ";
  Tell(3, "value: 1" + heat);
  const v1::Session before = GetSession();
  const auto tell = [&](const std::string& second) {
    return TryTell("results { trial_id: 1 value: 0" + heat + "} results {" + second + "}");
  };
  EXPECT_THAT(tell("value: 1"), IsFieldError("results[1].trial_id", "required"));
  EXPECT_THAT(tell("trial_id: 9"), IsError(StatusCode::kNotFound, "results[1].trial_id"));
  EXPECT_THAT(tell("trial_id: 1 value: 0"), IsFieldError("results[1].trial_id", "twice"));
  EXPECT_THAT(tell("trial_id: 2"), IsFieldError("results[1].value", "required"));
  EXPECT_THAT(tell("trial_id: 2 value: 1"),
              IsFieldError("results[1].metrics[\"heat\"]", "required"));
  EXPECT_THAT(tell("trial_id: 2 value: 1 metrics { key: 'value' value: 2 }"),
              IsFieldError("results[1].value", "is 1 but"));
  EXPECT_THAT(tell("trial_id: 2 value: 1 constraints: 0" + heat),
              IsFieldError("results[1].constraints", "earlier results had 0"));
  EXPECT_THAT(tell("trial_id: 2 failure: '" + std::string(20'000, 'x') + "'"),
              IsFieldError("results[1].failure", "limit"));
  EXPECT_THAT(GetSession(), EqualsProto(before));
}

TEST_F(ResultTest, RepeatedRequestGetsTheFirstAnswerAcrossARestart) {
  Create();
  AskOne();
  const v1::TellAndAskRequest request =
      Text{"session_id: 's' request_id: 'r' count: 3 results { trial_id: 1 value: 2 }"};
  const v1::TellAndAskResponse first = Unwrap(service_->TellAndAsk(request));
  Tell(2, "value: 1");
  EXPECT_THAT(Unwrap(service_->TellAndAsk(request)), EqualsProto(first));
  CrashAndRestart();
  EXPECT_THAT(Unwrap(service_->TellAndAsk(request)), EqualsProto(first));
  EXPECT_EQ(GetProgress().running(), 2);
  EXPECT_THAT(service_->Ask(Text{"session_id: 's' request_id: 'r'"}),
              IsFieldError("request_id", "different call"));
}

TEST_F(ResultTest, RepeatedImportAndUpdateTakeEffectOnce) {
  Create();
  const std::string import =
      "request_id: 'i' trials { params { key: 'x' value { array { values: [1, 2] } } } "
      "result { value: 1 } }";
  const v1::UpdateSessionRequest pause = Text{"request_id: 'p' session { id: 's' paused: true }"};
  const v1::ImportTrialsResponse imported = Unwrap(TryImport(import));
  const v1::Session paused = Unwrap(service_->UpdateSession(pause));
  ASSERT_THAT(Update("", "paths: 'paused'"), IsOk());
  Restart();
  EXPECT_THAT(Unwrap(TryImport(import)), EqualsProto(imported));
  EXPECT_THAT(Unwrap(service_->UpdateSession(pause)), EqualsProto(paused));
  EXPECT_EQ(GetProgress().imported(), 1);
  EXPECT_FALSE(GetSession().paused());
}

TEST_F(ResultTest, ImportedPointsOfEveryKindComeBackAsTheyWent) {
  Create(
      "algorithm: 'random' parameters { name: 'r' real { lower: 0 upper: 1 step: 0.1 } } "
      "parameters { name: 'i' integer { lower: 1 upper: 9 } } "
      "parameters { name: 'c' choice { options { text: 'a' } options { integer: 2 } } } "
      "parameters { name: 's' spins { size: 9 } }");
  const auto import = [&](const std::string& r, const std::string& c, const std::string& s) {
    return TryImport("trials { params { key: 'r' value {" + r + "} } params { key: 'c' value {" +
                     c + "} } params { key: 's' value {" + s +
                     "} } params { key: 'i' value { real: 4 } } result { value: 1 } }");
  };
  const std::string spins = "array { values: [1, -1, 1, -1, -1, -1, -1, -1, 1] }";
  ASSERT_THAT(import("real: 0.30000000000000004", "real: 2", spins), IsOk());
  const v1::Trial trial = GetTrial(1);
  EXPECT_EQ(trial.params().at("r").real(), 0.3);
  EXPECT_EQ(trial.params().at("i").integer(), 4);
  EXPECT_EQ(trial.params().at("c").integer(), 2);
  EXPECT_EQ(trial.params().at("s").spins().data(), "\x05\x01");

  EXPECT_THAT(import("real: 2", "real: 2", spins), IsFieldError("trials[0].params[\"r\"]", "2"));
  EXPECT_THAT(import("text: 'x'", "real: 2", spins),
              IsFieldError("trials[0].params[\"r\"]", "number"));
  EXPECT_THAT(import("real: 1", "text: 'b'", spins),
              IsFieldError("trials[0].params[\"c\"]", "not one of the options"));
  EXPECT_THAT(import("real: 1", "real: 2", "array { values: [1, -1] }"),
              IsFieldError("trials[0].params[\"s\"]", "9"));
  EXPECT_THAT(import("real: 1", "real: 2", "spins { size: 9 data: 'a' }"),
              IsFieldError("trials[0].params[\"s\"]", "1 bytes for 9"));
  EXPECT_EQ(GetProgress().imported(), 1);
}

}  // namespace
}  // namespace natgrad::server
