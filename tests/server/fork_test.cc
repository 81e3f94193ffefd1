// What happens while a fork is half copied. The stop check, which runs before each page of the
// source, stands in for other clients and for the end of the call.
#include <functional>

#include "absl/strings/str_cat.h"
#include "base/retry_hint.h"
#include "server/spec/limits.h"
#include "tests/server/service_fixture.h"

namespace natgrad::server {
namespace {

using absl::StatusCode;

// The source "s" has results at x = 0, 1, 2 and so on, enough for three batches.
class ForkTest : public ServiceTest {
 protected:
  static constexpr int kResults = 2'500;

  ForkTest() {
    Create("parameters { name: 'x' real { lower: 0 upper: 9999 } } algorithm: 'random'");
    std::string trials;
    for (int x = 0; x < kResults; ++x) absl::StrAppend(&trials, ResultAt(x));
    Unwrap(TryImport(trials));
  }

  static std::string ResultAt(int x) {
    return absl::StrCat("trials { params { key: 'x' value { real: ", x, " } } result { value: ", x,
                        " } }");
  }

  absl::StatusOr<v1::ForkSessionResponse> TryFork(const StopCheck& check = absl::OkStatus) {
    return service_->ForkSession(Text{"source_id: 's' changes { id: 'new' }"}, check);
  }

  // Runs `interfere` once, when the first thousand trials are stored.
  absl::StatusOr<v1::ForkSessionResponse> ForkWith(const StopCheck& interfere) {
    return TryFork(
        [&, pages = 0]() mutable { return ++pages == 2 ? interfere() : absl::OkStatus(); });
  }

  void InterruptFork() {
    EXPECT_EQ(ForkWith([] { return absl::CancelledError(); }).status().code(),
              StatusCode::kCancelled);
  }

  v1::Session GetFork() { return Unwrap(service_->GetSession(Text{"session_id: 'new'"})); }
  int TrialsForAWorker() { return Unwrap(service_->Ask(Text{"session_id: 'new'"})).trials_size(); }

  static std::pair<int64_t, int64_t> AddedAndPresent(const v1::ForkSessionResponse& response) {
    return {response.added(), response.already_present()};
  }
};

TEST_F(ForkTest, AWorkerGetsNoTrialUntilAnInterruptedForkIsFinished) {
  InterruptFork();
  CrashAndRestart();
  EXPECT_EQ(GetFork().unfinished_fork_of(), "s");
  EXPECT_EQ(TrialsForAWorker(), 0);

  const v1::ForkSessionResponse response = Unwrap(TryFork());
  EXPECT_THAT(AddedAndPresent(response), testing::Pair(kResults - 1'000, 1'000));
  EXPECT_EQ(response.session().unfinished_fork_of(), "");
  EXPECT_EQ(TrialsForAWorker(), 1);
}

TEST_F(ForkTest, APauseByHandOutlastsTheFork) {
  const v1::ForkSessionResponse response = Unwrap(ForkWith([this] {
    return service_->UpdateSession(Text{"session { id: 'new' paused: true }"}).status();
  }));
  EXPECT_EQ(response.added(), kResults);
  EXPECT_TRUE(response.session().paused());
}

TEST_F(ForkTest, ASecondForkThatOvertakesTheFirstDoublesNothing) {
  const v1::ForkSessionResponse first = Unwrap(ForkWith([this] { return TryFork().status(); }));
  EXPECT_THAT(AddedAndPresent(first), testing::Pair(1'000, kResults - 1'000));
  EXPECT_EQ(first.session().progress().imported(), kResults);
}

TEST_F(ForkTest, AResultThatArrivesByAnotherWayIsNotCopiedAgain) {
  const v1::ForkSessionResponse response = Unwrap(ForkWith([this] {
    return service_->ImportTrials(Text{"session_id: 'new' " + ResultAt(2'000) + ResultAt(9'000)})
        .status();
  }));
  EXPECT_THAT(AddedAndPresent(response), testing::Pair(kResults - 1, 1));
  EXPECT_THAT(AddedAndPresent(Unwrap(TryFork())), testing::Pair(0, kResults));
  EXPECT_EQ(GetFork().progress().imported(), kResults + 1);
}

TEST_F(ForkTest, ResultsThatTheSourceGainsAreLeftForTheNextFork) {
  const v1::Trial slow = AskOne();
  for (int i = 0; i < 2; ++i) Tell(AskOne().id(), "value: 2");
  const v1::ForkSessionResponse first =
      Unwrap(ForkWith([this] { return TryImport(ResultAt(9'000)).status(); }));
  EXPECT_EQ(first.added(), kResults + 2);
  ASSERT_EQ(first.left_out_size(), 1);
  EXPECT_EQ(first.left_out(0).example_trial_id(), slow.id());

  Tell(slow.id(), "value: 1");
  EXPECT_THAT(AddedAndPresent(Unwrap(TryFork())), testing::Pair(2, kResults + 2));
  EXPECT_THAT(AddedAndPresent(Unwrap(TryFork())), testing::Pair(0, kResults + 4));
}

TEST_F(ForkTest, AForkWhoseSourceIsDeletedIsNotTakenForWhole) {
  const auto replace_source = [this] {
    Unwrap(service_->DeleteSession(Text{"session_id: 's'"}));
    return TryCreate(kPlane).status();
  };
  EXPECT_EQ(ForkWith(replace_source).status().code(), StatusCode::kNotFound);
  EXPECT_EQ(GetFork().unfinished_fork_of(), "s");
  EXPECT_EQ(GetFork().progress().imported(), 1'000);
}

TEST_F(ForkTest, AForkEndsWhenItsNewSessionIsDeleted) {
  const auto delete_fork = [this] {
    return service_->DeleteSession(Text{"session_id: 'new'"}).status();
  };
  EXPECT_EQ(ForkWith(delete_fork).status().code(), StatusCode::kNotFound);
  EXPECT_EQ(Unwrap(service_->CountSessions()), 1);
}

TEST_F(ForkTest, AServerThatStopsEndsTheForkSoThatItsClientTriesAgain) {
  const auto stop_server = [this] {
    service_->EndStreams();
    return absl::OkStatus();
  };
  EXPECT_EQ(ForkWith(stop_server).status().code(), StatusCode::kUnavailable);
  Restart();
  EXPECT_EQ(Unwrap(TryFork()).session().progress().imported(), kResults);
}

TEST_F(ForkTest, OneForkTooManyIsToldToWaitAndCreatesNothing) {
  int in_progress = 0;
  const StopCheck start_another = [&] {
    ++in_progress;
    return TryFork(start_another).status();
  };
  EXPECT_TRUE(RetryHintOf(TryFork(start_another).status()).has_value());
  EXPECT_EQ(in_progress, kMaxForks);
  EXPECT_EQ(Unwrap(service_->CountSessions()), 1);
  EXPECT_EQ(Unwrap(TryFork()).added(), kResults);
}

}  // namespace
}  // namespace natgrad::server
