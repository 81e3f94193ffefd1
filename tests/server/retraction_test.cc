#include <set>

#include "tests/server/steering_fixture.h"

namespace natgrad::server {
namespace {

class RetractionTest : public SteeringTest {
 protected:
  // Lists the improvements as "results:value@seconds".
  std::string Curve() {
    std::string text;
    const v1::Overview overview = Unwrap(service_->GetOverview(Text{"session_id: 's'"}));
    for (const v1::Improvement& each : overview.improvements()) {
      absl::StrAppend(&text, each.results(), ":", each.value(), "@", each.elapsed().seconds(), " ");
    }
    return text;
  }

  static std::string Imported(double x, const std::string& fields) {
    return absl::StrCat("trials { ", ParamsAt(x, 0), fields, " } ");
  }
};

TEST_F(RetractionTest, ProgressIsAsIfTheResultHadNeverCome) {
  Create();
  for (const int value : {9, -100, 7, 8, 5, 6}) {
    const int64_t id = AskOne().id();
    now_ += absl::Seconds(1);
    Tell(id, absl::StrCat("value: ", value));
  }
  const v1::Progress progress = Retract(2).progress();
  EXPECT_EQ(progress.best_trial_id(), 5);
  EXPECT_EQ(progress.stall(), 1);
  EXPECT_EQ(progress.completed(), 5);
  EXPECT_EQ(progress.retracted(), 1);
  EXPECT_EQ(progress.evaluations(), 6);
  EXPECT_EQ(Curve(), "1:9@1 2:7@3 4:5@5 ");
  Retract(5);
  EXPECT_EQ(Curve(), "1:9@1 2:7@3 4:6@6 ");

  const v1::Trial trial = GetTrial(2);
  EXPECT_EQ(trial.state(), v1::TRIAL_STATE_RETRACTED);
  EXPECT_EQ(trial.reason(), "bad mesh");
  EXPECT_FALSE(trial.has_value() || trial.feasible());
  EXPECT_EQ(trial.metrics().at("value"), -100);
  EXPECT_EQ(AskOne().id(), 7);
}

TEST_F(RetractionTest, NearestTrialComesBack) {
  Create();
  TellInTurn({"value: 1 constraints: 3", "value: 1 constraints: 1", "value: 1 constraints: 2",
              "value: 1 constraints: -1"});
  EXPECT_EQ(Retract(4).progress().nearest_trial_id(), 2);
  EXPECT_EQ(Retract(2).progress().nearest_trial_id(), 3);
}

TEST_F(RetractionTest, NoisyEstimateLosesTheDraw) {
  Create(kPlane + std::string("noisy: true"));
  Enqueue(DesignAt(1, 2) + DesignAt(1, 2) + DesignAt(1, 2));
  TellInTurn({"value: -50", "value: 2", "value: 4"});
  const v1::Estimate estimate = Retract(1).progress().best_estimate();
  EXPECT_EQ(estimate.value(), 3);
  EXPECT_EQ(estimate.results(), 2);
}

TEST_F(RetractionTest, SessionStoppedByAWrongResultGoesOnToTheRealOptimum) {
  Create(kPlane + std::string("seed: 1"), "target: 1e-4 max_evaluations: 60");
  std::set<std::string> points;
  for (const v1::Trial& trial : Evaluate(3)) points.insert(PointOf(trial));
  TellInTurn({"value: -1000"});
  ASSERT_EQ(GetProgress().stop_reason(), v1::STOP_REASON_TARGET);
  const int64_t wrong = GetProgress().best_trial_id();
  EXPECT_EQ(Retract(wrong).progress().state(), v1::SESSION_STATE_ACTIVE);
  for (const v1::Trial& trial : Evaluate(60)) EXPECT_TRUE(points.insert(PointOf(trial)).second);
  EXPECT_EQ(GetProgress().stop_reason(), v1::STOP_REASON_TARGET);
  EXPECT_GE(GetProgress().best_value(), 0);
}

TEST_F(RetractionTest, RunningTrialsAreNotProposedAgainButTheRetractedPointIs) {
  Create("parameters { name: 'x' integer { lower: 1 upper: 4 } }");
  const v1::AskResponse asked = Ask(4);
  Tell(1, "value: 1");
  Retract(1);
  const v1::AskResponse again = Ask(4);
  ASSERT_EQ(again.trials_size(), 1);
  EXPECT_EQ(PointOf(again.trials(0)), PointOf(asked.trials(0)));
  for (const int id : {2, 3, 4, 5}) Tell(id, absl::StrCat("value: ", id));
  EXPECT_EQ(GetProgress().stop_reason(), v1::STOP_REASON_EXHAUSTED);
}

TEST_F(RetractionTest, SearchGoesOnAlikeAfterAnyRestart) {
  for (const std::string settings : {"", "noisy: true", "schedule: SCHEDULE_GENERATIONAL"}) {
    std::vector<std::string> runs;
    for (const bool restarts : {false, true}) {
      Create(kPlane + ("seed: 1 " + settings), "max_evaluations: 30");
      const std::vector<v1::Trial> first = Evaluate(9);
      const v1::Trial running = AskOne();
      Enqueue(DesignAt(2, 2));
      Retract(first[1].id());
      if (restarts) CrashAndRestart("DELETE FROM snapshots");
      Retract(first[4].id());
      if (restarts) Restart();
      Tell(running.id(), "value: 50");
      std::string& points = runs.emplace_back();
      for (const v1::Trial& trial : Evaluate(5)) points += PointOf(trial);
      if (restarts) CrashAndRestart("DELETE FROM snapshots");
      for (const v1::Trial& trial : Evaluate(50)) points += PointOf(trial);
      EXPECT_EQ(GetProgress().evaluations(), 30);
      DeleteSession();
    }
    EXPECT_EQ(runs[0], runs[1]) << settings;
  }
}

TEST_F(RetractionTest, RepeatsChangeNothing) {
  Create();
  TellInTurn({"value: 1 constraints: [0, 0]", "failure: 'no'"});
  Retract(1);
  const int64_t revision = Retract(2).progress().revision();
  EXPECT_TRUE(Unwrap(TryRetract("trial_ids: 1 reason: 'other'")).acknowledgements(0).repeated());
  EXPECT_TRUE(Tell(1, "value: 1 constraints: [0, 0]").repeated());
  EXPECT_EQ(Tell(2, "failure: 'no'").state(), v1::TRIAL_STATE_RETRACTED);
  EXPECT_EQ(TryTell("results { trial_id: 1 value: 2 }").status().code(),
            absl::StatusCode::kAlreadyExists);
  EXPECT_EQ(GetProgress().revision(), revision);
  EXPECT_EQ(GetTrial(1).reason(), "bad mesh");
  // The wrong result no longer fixes the number of constraints.
  EXPECT_EQ(Tell(AskOne().id(), "value: 1 constraints: 0").state(), v1::TRIAL_STATE_COMPLETED);
}

TEST_F(RetractionTest, OneBadIdRefusesAll) {
  Create();
  Evaluate(1);
  AskOne();
  EXPECT_EQ(TryRetract("trial_ids: [1, 2] reason: 'r'").status().code(),
            absl::StatusCode::kFailedPrecondition);
  EXPECT_EQ(TryRetract("trial_ids: [1, 9] reason: 'r'").status().code(),
            absl::StatusCode::kNotFound);
  EXPECT_EQ(TryRetract("trial_ids: 1").status().code(), absl::StatusCode::kInvalidArgument);
  EXPECT_EQ(GetProgress().retracted(), 0);
}

TEST_F(RetractionTest, ImportingAgainDoesNotRevive) {
  Create();
  const std::string file = Imported(1, "result { value: 1 }") + Imported(2, "result { value: 2 }");
  ASSERT_THAT(TryImport(file), IsOk());
  Retract(1);
  for (int i = 0; i < 2; ++i) {
    const v1::ImportTrialsResponse again = Unwrap(TryImport(file));
    EXPECT_TRUE(again.acknowledgements(0).repeated());
    EXPECT_EQ(again.acknowledgements(0).state(), v1::TRIAL_STATE_RETRACTED);
    EXPECT_EQ(again.progress().best_value(), 2);
    EXPECT_EQ(again.progress().evaluations(), 0);
    Restart();
  }
}

TEST_F(RetractionTest, ImportCarriesRetractions) {
  Create();
  ASSERT_THAT(TryImport(Imported(1, "result { value: 1 }")), IsOk());
  // The last entry is a second evaluation, which has confirmed the retracted result before it.
  const std::string file = Imported(1, "result { value: 1 } retraction: 'old'") +
                           Imported(2, "result { value: 2 } retraction: 'new'") +
                           Imported(3, "result { value: 3 } retraction: 'doubted'") +
                           Imported(3, "result { value: 3 }");
  for (int i = 0; i < 2; ++i) {
    const v1::Progress progress = Unwrap(TryImport(file)).progress();
    EXPECT_EQ(progress.retracted(), 3);
    EXPECT_EQ(progress.imported(), 1);
    EXPECT_EQ(progress.evaluations(), 0);
    EXPECT_EQ(progress.best_trial_id(), 4);
    CrashAndRestart("DELETE FROM snapshots");
  }
  EXPECT_EQ(GetTrial(1).reason(), "old");
  EXPECT_EQ(GetTrial(2).reason(), "new");
}

TEST_F(RetractionTest, DesignGoesOnAndRepeatsOnlyTheRetractedPoint) {
  for (const std::string algorithm : {"grid", "sobol", "latin-hypercube"}) {
    for (const std::string settings : {"", "schedule: SCHEDULE_GENERATIONAL"}) {
      const std::string spec =
          absl::StrCat(kPlane, "seed: 1 algorithm: '", algorithm, "' ", settings);
      Create(spec, "max_evaluations: 16");
      std::multiset<std::string> expected;
      for (const v1::Trial& trial : Evaluate(16)) expected.insert(PointOf(trial));
      DeleteSession();

      Create(spec, "max_evaluations: 16");
      std::multiset<std::string> points;
      const std::vector<v1::Trial> first = Evaluate(7);
      for (const v1::Trial& trial : first) points.insert(PointOf(trial));
      const v1::Trial running = AskOne();
      points.insert(PointOf(running));
      for (const v1::Trial& wrong : {first[2], first[4]}) {
        expected.insert(PointOf(wrong));
        Retract(wrong.id());
        CrashAndRestart("DELETE FROM snapshots");
      }
      Tell(running.id(), "value: 1");
      ASSERT_THAT(Update("budget { max_evaluations: 18 }"), IsOk());
      for (const v1::Trial& trial : Evaluate(50)) points.insert(PointOf(trial));
      EXPECT_EQ(points, expected) << spec;
      DeleteSession();
    }
  }
}

TEST_F(RetractionTest, NoisyDesignRepeatsOnlyTheRetractedPoint) {
  Create(kPlane + std::string("noisy: true algorithm: 'grid'"), "max_evaluations: 4");
  const std::vector<v1::Trial> first = Evaluate(2);
  const v1::Trial running = AskOne();
  Retract(2);
  ASSERT_THAT(Update("budget { max_evaluations: 5 }"), IsOk());
  EXPECT_EQ(PointOf(AskOne()), PointOf(first[1]));
  const std::set<std::string> points = {PointOf(first[0]), PointOf(first[1]), PointOf(running),
                                        PointOf(AskOne())};
  EXPECT_EQ(points.size(), 4);
}

TEST_F(RetractionTest, OrderOfEqualEntriesDoesNotMatter) {
  Create();
  const std::string file = Imported(1, "result { value: 1 } occurrence: 1") +
                           Imported(1, "result { value: 1 } occurrence: 2 retraction: 'doubt'");
  for (int i = 0; i < 2; ++i) {
    const v1::Progress progress = Unwrap(TryImport(file)).progress();
    EXPECT_EQ(progress.completed(), 1);
    EXPECT_EQ(progress.retracted(), 1);
  }
}

TEST_F(RetractionTest, CorrectedResultIsAddedAndStays) {
  const std::string gradient = "value: 1 gradient { key: 'x' value { array { values: ";
  const std::pair<std::string, std::string> cases[] = {
      {"residuals: [-1, 2, 3]", "residuals: [1, 2, 3]"},
      {gradient + "[-1, 2] } } }", gradient + "[1, 2] } } }"},
      {"value: 1 metrics { key: 'junk' value: 9 }", "value: 1"}};
  for (const auto& [wrong, right] : cases) {
    Create();
    Retract(
        Unwrap(TryImport(Imported(1, "result { " + wrong + " }"))).acknowledgements(0).trial_id());
    for (const bool repeated : {false, true}) {
      const v1::Acknowledgement answer =
          Unwrap(TryImport(Imported(1, "result { " + right + " }"))).acknowledgements(0);
      EXPECT_EQ(answer.repeated(), repeated) << right;
      EXPECT_EQ(answer.state(), v1::TRIAL_STATE_COMPLETED) << right;
    }
    ASSERT_THAT(TryImport(Imported(1, "result { " + wrong + " } retraction: 'r'")), IsOk());
    EXPECT_EQ(GetProgress().completed(), 1) << right;
    ASSERT_THAT(TryImport(Imported(1, "result { " + right + " } retraction: 'r'")), IsOk());
    EXPECT_EQ(GetProgress().completed(), 0) << right;
    DeleteSession();
  }
}

TEST_F(RetractionTest, AnotherMetricDoesNotRevive) {
  Create();
  ASSERT_THAT(TryImport(Imported(1, "result { value: 1 }")), IsOk());
  Retract(1);
  const v1::ImportTrialsResponse response =
      Unwrap(TryImport(Imported(1, "result { value: 1 metrics { key: 'more' value: 2 } }")));
  EXPECT_EQ(response.progress().completed(), 0);
  EXPECT_EQ(response.acknowledgements(0).note(), "trial 1 had this result, and stays retracted");
}

TEST_F(RetractionTest, QueuedDesignIsWithdrawnAtNoCost) {
  Create(kPlane, "max_evaluations: 3");
  Enqueue(DesignAt(1, 0) + DesignAt(2, 0));
  EXPECT_EQ(Retract(1).progress().evaluations(), 0);
  CrashAndRestart("DELETE FROM snapshots");
  EXPECT_TRUE(Retract(1).acknowledgements(0).repeated());
  EXPECT_EQ(TryTell("results { trial_id: 1 value: 2 }").status().code(),
            absl::StatusCode::kAlreadyExists);
  const std::vector<v1::Trial> trials = Evaluate(9);
  ASSERT_EQ(trials.size(), 3);
  EXPECT_EQ(trials[0].id(), 2);
  EXPECT_EQ(Unwrap(TryImport(Imported(1, "result { value: 1 }"))).progress().imported(), 1);
}

}  // namespace
}  // namespace natgrad::server
