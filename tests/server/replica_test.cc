#include <thread>

#include "absl/container/flat_hash_set.h"
#include "server/store/location.h"
#include "tests/server/scratch_database.h"
#include "tests/server/service_fixture.h"

namespace natgrad::server {
namespace {

// Without what differs between two sessions of one name.
v1::Trial Unnamed(v1::Trial trial) {
  trial.clear_id();
  trial.clear_ticket();
  return trial;
}

using testing::HasSubstr;

// Two services on one database. The fixture's calls go to one, until Switch.
class ReplicaTest : public ServiceTest {
 protected:
  ReplicaTest() {
    for (int replica = 0; replica < 2; ++replica) {
      Switch();
      service_.reset();
      store_ = Unwrap(OpenStore({.postgres = url_}));
      service_ = std::make_unique<Service>(*store_, [this] { return now_; });
    }
  }

  ~ReplicaTest() override {
    service_.reset();
    other_.reset();
  }

  void Switch() {
    store_.swap(other_store_);
    service_.swap(other_);
  }

  const std::string url_ = NewScratchDatabase();
  std::unique_ptr<Store> other_store_;
  std::unique_ptr<Service> other_;
};

TEST_F(ReplicaTest, TakingTurnsGivesTheTrialsOfOneServer) {
  const std::string bits = "parameters { name: 'x' bits { size: 20 } } ";
  for (const std::string& spec :
       {std::string(kPlane), kPlane + std::string("algorithm: 'cma-es'"), bits}) {
    std::vector<v1::Trial> shared;
    Create(spec + " seed: 3");
    for (const int count : {1, 1, 2, 30, 1, 7, 20}) {
      for (v1::Trial& trial : Evaluate(count)) shared.push_back(std::move(trial));
      Switch();
    }
    ASSERT_THAT(service_->DeleteSession(Text{"session_id: 's'"}), IsOk());
    Create(spec + " seed: 3");
    const std::vector<v1::Trial> alone = Evaluate(62);
    ASSERT_EQ(shared.size(), 62);
    for (size_t i = 0; i < alone.size(); ++i)
      EXPECT_THAT(Unnamed(shared[i]), EqualsProto(Unnamed(alone[i])));
    ASSERT_THAT(service_->DeleteSession(Text{"session_id: 's'"}), IsOk());
  }
}

TEST_F(ReplicaTest, FollowsEnqueueingAndRetraction) {
  std::vector<std::vector<v1::Trial>> runs;
  for (const bool takes_turns : {true, false}) {
    Create(kPlane + std::string("seed: 3"), "max_evaluations: 20");
    if (takes_turns) Switch();
    const std::vector<v1::Trial> first = Evaluate(6);
    ASSERT_THAT(service_->EnqueueTrials(Text{"session_id: 's' designs { params { key: 'x' value { "
                                             "array { values: [2, 2] } } } }"}),
                IsOk());
    if (takes_turns) Switch();
    v1::RetractTrialsRequest request = Text{"session_id: 's' reason: 'bad mesh'"};
    request.add_trial_ids(first[2].id());
    ASSERT_THAT(service_->RetractTrials(request), IsOk());
    if (takes_turns) Switch();
    runs.push_back(Evaluate(20));
    ASSERT_EQ(runs.back().size(), 14);
    ASSERT_THAT(service_->DeleteSession(Text{"session_id: 's'"}), IsOk());
  }
  for (size_t i = 0; i < runs[0].size(); ++i) {
    EXPECT_THAT(Unnamed(runs[0][i]), EqualsProto(Unnamed(runs[1][i])));
  }
}

TEST_F(ReplicaTest, RepeatedCallGetsItsFirstAnswerFromAnyReplica) {
  Create();
  Switch();
  AskOne();
  Switch();
  const Text ask{"session_id: 's' request_id: 'once'"};
  const v1::AskResponse first = Unwrap(service_->Ask(ask));
  EXPECT_THAT(Unwrap(other_->Ask(ask)), EqualsProto(first));
  Tell(2, "value: 1");
  Switch();
  EXPECT_TRUE(Tell(2, "value: 1").repeated());
  EXPECT_TRUE(absl::IsAlreadyExists(TryTell("results { trial_id: 2 value: 5 }").status()));
}

TEST_F(ReplicaTest, RenewalAtOneReplicaHoldsAtTheOther) {
  Create();
  ASSERT_THAT(service_->Ask(Text{"session_id: 's' renews: true"}), IsOk());
  now_ += absl::Seconds(50);
  ASSERT_THAT(other_->RenewLeases(Text{"session_id: 's' leases { trial_id: 1 }"}), IsOk());
  now_ += absl::Seconds(50);
  service_->Sweep();
  EXPECT_EQ(GetTrial(1).state(), v1::TRIAL_STATE_RUNNING);
  now_ += absl::Seconds(11);
  service_->Sweep();
  EXPECT_EQ(GetTrial(1).state(), v1::TRIAL_STATE_QUEUED);
  Switch();
  EXPECT_EQ(AskOne().attempt(), 2);
}

TEST_F(ReplicaTest, PauseAndTimeLimitHoldAtBoth) {
  Create(kPlane, "max_duration { seconds: 10 }");
  AskOne();
  Switch();
  ASSERT_THAT(Update("paused: true"), IsOk());
  Switch();
  EXPECT_TRUE(Ask().trials().empty());
  now_ += absl::Seconds(11);
  other_->Sweep();
  EXPECT_EQ(GetProgress().stop_reason(), v1::STOP_REASON_MAX_DURATION);
}

TEST_F(ReplicaTest, SessionMadeAnewElsewhereReplacesTheOneInMemory) {
  Create();
  Evaluate(3);
  Switch();
  ASSERT_THAT(service_->DeleteSession(Text{"session_id: 's'"}), IsOk());
  Create("parameters { name: 'x' bits { size: 4 } }");
  Switch();
  const v1::Trial trial = AskOne();
  EXPECT_EQ(trial.id(), 4);
  EXPECT_TRUE(trial.params().at("x").has_bits());
  ASSERT_THAT(other_->DeleteSession(Text{"session_id: 's'"}), IsOk());
  EXPECT_TRUE(absl::IsNotFound(TryTell("results { trial_id: 1 value: 1 }").status()));
}

TEST_F(ReplicaTest, WorkersThatStartTogetherShareOneSessionAndAnExactBudget) {
  std::vector<std::vector<int64_t>> shares(16);
  {
    std::vector<std::jthread> workers;
    workers.reserve(shares.size());
    for (size_t i = 0; i < shares.size(); ++i) {
      workers.emplace_back([&ids = shares[i], &service = i % 2 == 0 ? *service_ : *other_, i] {
        ASSERT_THAT(service.CreateSession(Text{
                        absl::StrCat("session { id: 's' spec {", kPlane,
                                     "algorithm: 'random' } budget { max_evaluations: 300 } }")}),
                    IsOk());
        for (std::string results;;) {
          const Text call{
              absl::StrCat("session_id: 's' request_id: '", i, "-", ids.size(), "' ", results)};
          const v1::TellAndAskResponse answer = Unwrap(service.TellAndAsk(call));
          if (answer.trials().empty()) return;
          ids.push_back(answer.trials(0).id());
          results = absl::StrCat("results { trial_id: ", ids.back(), " value: ", ids.back(), "}");
        }
      });
    }
  }
  absl::flat_hash_set<int64_t> ids;
  for (const std::vector<int64_t>& share : shares) {
    for (const int64_t id : share) EXPECT_TRUE(ids.insert(id).second);
  }
  EXPECT_EQ(ids.size(), 300);
  EXPECT_EQ(GetProgress().completed(), 300);
}

TEST_F(ReplicaTest, FailedCommitIsNotAcknowledgedAndLeavesNoTraceInMemory) {
  Create();
  AskOne();
  ASSERT_EQ(RunInDatabase(
                url_, "ALTER TABLE natgrad.events ADD CONSTRAINT broken CHECK (false) NOT VALID"),
            "");
  EXPECT_TRUE(absl::IsUnavailable(TryTell("results { trial_id: 1 value: 1 }").status()));
  ASSERT_EQ(RunInDatabase(url_, "ALTER TABLE natgrad.events DROP CONSTRAINT broken"), "");
  EXPECT_EQ(GetProgress().completed(), 0);
  EXPECT_FALSE(Tell(1, "value: 2").repeated());
  EXPECT_EQ(GetTrial(1).value(), 2);
}

TEST_F(ReplicaTest, TurnThatComputesForLongerThanAHungOneMayKeepsItsLock) {
  const std::unique_ptr<SessionTransaction> transaction =
      store_->NewSessionTransaction({"default", "slow"});
  ASSERT_TRUE(transaction->Begin(SessionTransaction::IfLocked::kWait).ok());
  std::this_thread::sleep_for(std::chrono::seconds(11));
  EXPECT_EQ(transaction->Commit(), absl::OkStatus());
}

TEST_F(ReplicaTest, DamagedSnapshotIsRebuiltFromTheTrials) {
  Create(kPlane + std::string("seed: 1"));
  const v1::Trial expected = Evaluate(21).back();
  for (const char* damage : {"''", "substr(body, 1, 99)", "overlay(body PLACING 'junk' FROM 60)"}) {
    ASSERT_THAT(service_->DeleteSession(Text{"session_id: 's'"}), IsOk());
    Create(kPlane + std::string("seed: 1"));
    Evaluate(20);
    service_ = std::make_unique<Service>(*store_, [this] { return now_; });
    ASSERT_TRUE(Unwrap(store_->FindSnapshot(Unwrap(store_->FindSession({"default", "s"}))->key)));
    ASSERT_EQ(RunInDatabase(url_, std::string("UPDATE natgrad.snapshots SET body = ") + damage),
              "");
    EXPECT_THAT(Unnamed(AskOne()), EqualsProto(Unnamed(expected))) << damage;
  }
}

// As after a restore, or a failover to a standby that was behind.
TEST_F(ReplicaTest, DatabaseThatWasPutBackAndWentOnReplacesWhatIsInMemory) {
  Create();
  ASSERT_EQ(RunInDatabase(url_, "CREATE TABLE saved AS TABLE natgrad.statuses"), "");
  now_ += absl::Milliseconds(1);
  Ask(5);
  ASSERT_EQ(RunInDatabase(url_,
                          "TRUNCATE natgrad.statuses, natgrad.trials, natgrad.snapshots;"
                          "DELETE FROM natgrad.events WHERE revision > 1;"
                          "INSERT INTO natgrad.statuses TABLE saved"),
            "");
  now_ += absl::Milliseconds(1);
  Switch();
  Evaluate(2);
  Switch();
  EXPECT_EQ(AskOne().id(), 3);
}

TEST_F(ReplicaTest, DamagedPageTokenIsTheCallersFault) {
  Create();
  ASSERT_THAT(
      service_->CreateSession(Text{absl::StrCat("session { id: 'abc' spec {", kPlane, "}}")}),
      IsOk());
  std::string token = Unwrap(service_->ListSessions(Text{"page_size: 1"})).next_page_token();
  token[token.size() - 2] = token[token.size() - 3] = '_';
  EXPECT_TRUE(absl::IsInvalidArgument(
      service_->ListSessions(Text{"page_token: '" + token + "'"}).status()));
}

TEST_F(ReplicaTest, ProjectsHaveTheirOwnSessions) {
  Create();
  Evaluate(2);
  service_ = std::make_unique<Service>(*store_, [this] { return now_; }, "other");
  EXPECT_TRUE(Unwrap(service_->ListSessions({})).sessions().empty());
  EXPECT_TRUE(absl::IsNotFound(service_->GetSession(Text{"session_id: 's'"}).status()));
  Create();
  EXPECT_EQ(AskOne().id(), 1);
}

TEST_F(ReplicaTest, NewerFormatIsRefusedByName) {
  ASSERT_EQ(RunInDatabase(url_, "UPDATE natgrad.format SET version = 99"), "");
  EXPECT_THAT(std::string(OpenStore({.postgres = url_}).status().message()),
              HasSubstr("format 99"));
}

TEST(PostgresUrl, NoErrorShowsThePassword) {
  for (const char* url :
       {"postgresql://me:hunter2%zz@127.0.0.1/db", "postgresql://me:a@hunter2@127.0.0.1/db",
        "postgresql://me:hunter2/a@127.0.0.1/db", "mysql://me:hunter2@127.0.0.1/db",
        "postgresql://me:hunter2@/db?host=/nonexistent"}) {
    const absl::Status status = OpenStore({.postgres = url}).status();
    EXPECT_FALSE(status.ok());
    EXPECT_THAT(status.ToString(), testing::Not(HasSubstr("hunter2")));
  }
}

}  // namespace
}  // namespace natgrad::server
