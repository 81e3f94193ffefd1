#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/registry.h"
#include "server/records/history.h"
#include "server/records/receipts.h"
#include "server/spec/limits.h"
#include "tests/server/service_fixture.h"

namespace natgrad::server {
namespace {

using absl::StatusCode;
using testing::SizeIs;

class RecoveryTest : public ServiceTest {
 protected:
  static std::string Points(const std::vector<v1::Trial>& trials) {
    std::string text;
    for (const v1::Trial& trial : trials) text += trial.params().at("x").ShortDebugString() + "\n";
    return text;
  }

  void Delete() { ASSERT_THAT(service_->DeleteSession(Text{"session_id: 's'"}), IsOk()); }

  std::optional<std::string> Snapshot() {
    return Unwrap(
        store_->FindSnapshot(Unwrap(ReadSessionRow(*store_, {kDefaultProject, "s"})).key));
  }
};

class EveryAlgorithm : public RecoveryTest,
                       public testing::WithParamInterface<std::tuple<std::string, std::string>> {
 protected:
  void CreateSession() {
    const auto& [algorithm, schedule] = GetParam();
    const std::string rest =
        absl::StrCat("seed: 0 algorithm: '", algorithm, "' schedule: ", schedule);
    if (!TryCreate(kPlane + rest).ok()) Create("parameters { name: 'x' bits { size: 20 } }" + rest);
  }
};

TEST_P(EveryAlgorithm, ContinuesWithTheSameTrialsAfterAnyRestart) {
  CreateSession();
  const std::string uninterrupted = Points(Evaluate(75));
  Delete();

  CreateSession();
  std::string interrupted = Points(Evaluate(15));
  CrashAndRestart();
  interrupted += Points(Evaluate(15));
  Restart();
  interrupted += Points(Evaluate(15));
  CrashAndRestart();
  interrupted += Points(Evaluate(15));
  now_ += absl::Hours(1);
  service_->Sweep();
  EXPECT_EQ(service_->sessions_in_memory(), 0);
  interrupted += Points(Evaluate(15));
  EXPECT_EQ(interrupted, uninterrupted);
}

TEST_F(RecoveryTest, SeedThatAnImportChangedSurvivesAnyRestart) {
  const auto begin = [&] {
    Create(kPlane + std::string("seed: 1 algorithm: 'random'"));
    Restart();
    EXPECT_THAT(TryImport("trials { params { key: 'x' value { array { values: [1, 1] } } } "
                          "result { value: 2 } }"),
                IsOk());
  };
  begin();
  const std::string uninterrupted = Points(Evaluate(10));
  Delete();

  begin();
  CrashAndRestart();
  std::string interrupted = Points(Evaluate(5));
  Restart();
  interrupted += Points(Evaluate(5));
  EXPECT_EQ(interrupted, uninterrupted);
}

INSTANTIATE_TEST_SUITE_P(Recovery, EveryAlgorithm,
                         testing::Combine(testing::ValuesIn(AlgorithmNames()),
                                          testing::Values("SCHEDULE_ASYNCHRONOUS",
                                                          "SCHEDULE_GENERATIONAL")));

TEST_F(RecoveryTest, DamagedSnapshotIsRebuiltFromTheTrials) {
  const std::string spec = kPlane + std::string("seed: 1");
  Create(spec);
  const std::string uninterrupted = Points(Evaluate(40));
  Delete();

  Create(spec);
  std::string interrupted = Points(Evaluate(20));
  Restart();
  ASSERT_TRUE(Snapshot());
  CrashAndRestart(
      "UPDATE snapshots SET body = CAST(substr(body, 1, length(body) - 40) || zeroblob(40) AS "
      "BLOB)");
  interrupted += Points(Evaluate(20));
  EXPECT_EQ(interrupted, uninterrupted);
}

// Another seed stands in for a release whose arithmetic gives other points.
TEST_F(RecoveryTest, StoredTrialsStandWhenTheOptimizerWouldProposeOthers) {
  Create(kPlane + std::string("seed: 1"));
  Evaluate(30);
  const v1::Trial open = AskOne();
  const v1::Session before = GetSession();
  auto definition = Unwrap(ParseStored<storage::Definition>(
      Unwrap(ReadSessionRow(*store_, {kDefaultProject, "s"})).definition));
  definition.mutable_spec()->set_seed(2);
  CrashAndRestart("UPDATE sessions SET definition = x'" +
                  absl::BytesToHexString(definition.SerializeAsString()) + "'");

  Tell(open.id(), "value: 1e9");
  EXPECT_THAT(GetTrial(open.id()).params().at("x"), EqualsProto(open.params().at("x")));
  EXPECT_THAT(GetSession().best_trial(), EqualsProto(before.best_trial()));
  EXPECT_THAT(Evaluate(200), SizeIs(200));
  EXPECT_LT(GetProgress().best_value(), 1e-3);
}

TEST_F(RecoveryTest, LongRunsAreSnapshottedOnTheWay) {
  Create(kPlane + std::string("algorithm: 'random'"));
  Ask(100);
  EXPECT_FALSE(Snapshot());
  Ask(5'000);
  EXPECT_TRUE(Snapshot());
}

TEST_F(RecoveryTest, FailedSyncIsNeverAcknowledgedAndWritesGoOnOnceTheDiskWorks) {
  Create();
  Ask(2);
  FailingDisk::fail_syncs = true;
  const auto refused = IsError(StatusCode::kUnavailable, "a commit failed: disk I/O error");
  EXPECT_THAT(TryTell("results { trial_id: 1 value: 1 }"), refused);
  EXPECT_THAT(TryTell("results { trial_id: 1 value: 1 }"), refused);
  EXPECT_THAT(service_->DeleteSession(Text{"session_id: 's'"}), refused);
  store_->Recheck();
  EXPECT_THAT(service_->health(), refused);
  EXPECT_EQ(GetProgress().completed(), 0);
  EXPECT_THAT(service_->GetDistribution(Text{"session_id: 's'"}), IsOk());

  FailingDisk::fail_syncs = false;
  store_->Recheck();
  EXPECT_THAT(service_->health(), IsOk());
  EXPECT_FALSE(Tell(2, "value: 2").repeated());
  CrashAndRestart();
  EXPECT_EQ(GetTrial(1).state(), v1::TRIAL_STATE_RUNNING);
  EXPECT_EQ(GetProgress().best_value(), 2);
  EXPECT_FALSE(Tell(1, "value: 1").repeated());
}

TEST_F(RecoveryTest, FullDiskRefusesWritesKeepsReadsAndLosesNothing) {
  Create();
  Ask(2);
  Tell(1, "value: 1");
  FailingDisk::full = true;
  const auto refused = IsError(StatusCode::kUnavailable, "disk is full");
  EXPECT_THAT(TryTell("results { trial_id: 2 value: 2 }"), refused);
  EXPECT_EQ(GetProgress().completed(), 1);
  CrashAndRestart();
  EXPECT_EQ(GetTrial(1).value(), 1);
  EXPECT_THAT(TryTell("results { trial_id: 2 value: 2 }"), refused);

  FailingDisk::full = false;
  EXPECT_FALSE(Tell(2, "value: 2").repeated());
  CrashAndRestart();
  EXPECT_EQ(GetProgress().completed(), 2);
}

TEST_F(RecoveryTest, EveryChangeIsSyncedBeforeItsAnswer) {
  Create();
  for (int id = 1; id <= 5; ++id) {
    const int before = FailingDisk::syncs;
    AskOne();
    EXPECT_EQ(FailingDisk::syncs, before + 1);
    Tell(id, "value: 1");
    EXPECT_EQ(FailingDisk::syncs, before + 2);
  }
}

TEST_F(RecoveryTest, RecordsOfANewerReleaseAreRefusedByName) {
  Create();
  AskOne();
  // One more step, which holds field 14.
  CrashAndRestart("UPDATE events SET body = body || x'0a027001' WHERE revision = 2");
  EXPECT_THAT(service_->Ask(Text{"session_id: 's'"}),
              IsError(StatusCode::kFailedPrecondition, "field 14 of natgrad.storage.Step"));
  // More of the spec, with field 15.
  CrashAndRestart("UPDATE sessions SET definition = definition || x'0a027801'");
  EXPECT_THAT(service_->Ask(Text{"session_id: 's'"}),
              IsError(StatusCode::kFailedPrecondition, "field 15 of natgrad.v1.Spec"));
  EXPECT_EQ(GetTrial(1).state(), v1::TRIAL_STATE_RUNNING);
}

TEST(StoredRecordsTest, FailuresOfFormat1GetTheirKind) {
  const auto kind_of = [](const std::string& reason) {
    storage::TrialRecord record;
    record.mutable_trial()->set_state(v1::TRIAL_STATE_FAILED);
    record.mutable_trial()->set_reason(reason);
    return Unwrap(ParseTrialRecord(record.SerializeAsString())).trial().failure_kind();
  };
  for (const char* reason :
       {"the value is nan", "metrics[\"gain\"] is -inf", "constraints[2] is inf",
        "\"gain\" is nan\nstandard output:\ngain = nan"}) {
    EXPECT_EQ(kind_of(reason), v1::FAILURE_KIND_NOT_FINITE) << reason;
  }
  for (const char* reason : {"", "exit code 1\nstandard error:\nthe value is nan"}) {
    EXPECT_EQ(kind_of(reason), v1::FAILURE_KIND_REPORTED) << reason;
  }
}

TEST(ReceiptIndexTest, ForgetsOnlyTheOldestRequestsWhateverChangesCameBetween) {
  ReceiptIndex index;
  constexpr int64_t kChangesBetween = 1'000'000;
  for (int64_t i = 0; i <= kRememberedRequests; ++i) {
    index.Add({i * kChangesBetween, ReceiptIndex::Hash(std::to_string(i))});
  }
  EXPECT_EQ(index.Find("0"), std::nullopt);
  EXPECT_EQ(index.Find("1"), kChangesBetween);
}

}  // namespace
}  // namespace natgrad::server
