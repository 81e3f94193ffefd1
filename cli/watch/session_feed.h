// Receives a session's changes from the server, for `natgrad watch`.
#pragma once

#include <deque>
#include <mutex>
#include <string>
#include <thread>

#include "absl/status/status.h"
#include "client/cpp/client.h"
#include "client/worker/process/event.h"

namespace natgrad::cli {

// A trial that failed or was abandoned.
struct FailedTrial {
  static FailedTrial Of(const v1::Trial& trial) {
    return {trial.id(), trial.worker(), trial.reason()};
  }

  int64_t trial_id = 0;
  std::string worker;
  std::string reason;
};

// Whether a trial in this state has failed or was abandoned.
bool IsFailure(v1::TrialState state);

// Whether a call may succeed later: the server is away, or at its request rate.
bool IsTransient(const absl::Status& status);

// Follows a session's stream in the background, through outages, until the session stops. The
// server of `natgrad run` ends with its session, so only the stream can tell how that ended.
class SessionFeed {
 public:
  static constexpr size_t kMaxFailures = 100;

  // The destructor closes `client`, in order to end the stream.
  SessionFeed(client::Client client, client::Session session, const v1::Progress& start);
  ~SessionFeed();

  // Waits up to `timeout` for the stream to end for good, and returns whether it has.
  bool WaitForEnd(absl::Duration timeout) const;
  // Why the stream is broken. OK while messages arrive, and once the session has stopped.
  absl::Status status() const;

  int64_t revision() const;
  // Brings the session's progress and its best or nearest trial up to date.
  void Update(v1::Session& session) const;
  // Returns the newest kMaxFailures failures since the last call, oldest first.
  std::deque<FailedTrial> TakeFailures();

 private:
  void Follow(int64_t revision, const std::stop_token& stop);
  void Absorb(const v1::WatchSessionResponse& message);

  const client::Client client_;
  const client::Session session_;
  worker::Event ended_;
  mutable std::mutex mutex_;
  // These four are guarded by mutex_.
  absl::Status status_;
  v1::Progress progress_;
  v1::Trial leader_;  // The last trial that arrived as the best or the nearest.
  std::deque<FailedTrial> failures_;
  std::jthread thread_;
};

}  // namespace natgrad::cli
