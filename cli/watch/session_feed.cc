#include "cli/watch/session_feed.h"

#include <utility>

#include "absl/time/clock.h"
#include "base/retry_hint.h"

namespace natgrad::cli {
namespace {

// Keeps a stream that breaks at once from being reopened in a tight loop. The length was not tuned.
constexpr absl::Duration kReconnectPause = absl::Milliseconds(100);

}  // namespace

bool IsFailure(v1::TrialState state) {
  return state == v1::TRIAL_STATE_FAILED || state == v1::TRIAL_STATE_ABANDONED;
}

bool IsTransient(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsCancelled(status) || RetryHintOf(status);
}

SessionFeed::SessionFeed(client::Client client, client::Session session, const v1::Progress& start)
    : client_(std::move(client)),
      session_(std::move(session)),
      progress_(start),
      thread_([this, revision = start.revision()](const std::stop_token& stop) {
        Follow(revision, stop);
      }) {}

SessionFeed::~SessionFeed() {
  thread_.request_stop();
  client_.Close();
}

bool SessionFeed::WaitForEnd(absl::Duration timeout) const { return ended_.Wait(timeout); }

absl::Status SessionFeed::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

int64_t SessionFeed::revision() const {
  const std::lock_guard lock(mutex_);
  return progress_.revision();
}

void SessionFeed::Update(v1::Session& session) const {
  const std::lock_guard lock(mutex_);
  if (progress_.revision() <= session.progress().revision()) return;
  *session.mutable_progress() = progress_;
  if (progress_.best_trial_id() == session.best_trial().id() &&
      progress_.nearest_trial_id() == session.nearest_trial().id()) {
    return;
  }
  // The stream does not bring the limits, and those of another trial must not be shown.
  session.clear_limits();
  session.clear_omitted_limits();
  session.clear_best_trial();
  session.clear_nearest_trial();
  if (leader_.id() == 0) return;
  if (progress_.best_trial_id() == leader_.id()) *session.mutable_best_trial() = leader_;
  if (progress_.nearest_trial_id() == leader_.id()) *session.mutable_nearest_trial() = leader_;
}

std::deque<FailedTrial> SessionFeed::TakeFailures() {
  const std::lock_guard lock(mutex_);
  return std::exchange(failures_, {});
}

void SessionFeed::Follow(int64_t revision, const std::stop_token& stop) {
  const auto visit = [&](const v1::WatchSessionResponse& message) {
    Absorb(message);
    revision = message.revision();
    return absl::OkStatus();
  };
  while (!stop.stop_requested()) {
    const absl::Status end = session_.Watch(revision, visit);
    {
      const std::lock_guard lock(mutex_);
      status_ = end;
    }
    if (!IsTransient(end)) break;
    // The wait is a retried call because, unlike a sleep, that makes gRPC reconnect.
    if (session_.Get().ok()) absl::SleepFor(kReconnectPause);
  }
  ended_.Set();
}

void SessionFeed::Absorb(const v1::WatchSessionResponse& message) {
  const std::lock_guard lock(mutex_);
  status_ = absl::OkStatus();
  progress_ = message.progress();
  for (const v1::Trial& trial : message.trials()) {
    if (trial.id() == progress_.best_trial_id() || trial.id() == progress_.nearest_trial_id()) {
      leader_ = trial;
    }
    if (IsFailure(trial.state())) failures_.push_back(FailedTrial::Of(trial));
    if (failures_.size() > kMaxFailures) failures_.pop_front();
  }
}

}  // namespace natgrad::cli
