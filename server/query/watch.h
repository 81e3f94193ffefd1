// Produces the messages of WatchSession from a session's stored events.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "natgrad/v1/service.pb.h"
#include "server/store/store.h"

namespace natgrad::server {

// One watcher's position in a session's events. It reads from the store rather than from the
// session in memory, so a watcher that stalls needs no buffer and delays nobody.
class Watch {
 public:
  static absl::StatusOr<Watch> Start(StoreReader& store, const std::string& project,
                                     const v1::WatchSessionRequest& request);

  // Returns what has happened since the last message, or nullopt if nothing has. The first call
  // always returns a message.
  absl::StatusOr<std::optional<v1::WatchSessionResponse>> Next();

  // Makes the next call of Next give a message, even if nothing has happened.
  void RequestMessage() { caught_up_ = false; }

  // Whether the last message reached the session's latest revision.
  bool caught_up() const { return caught_up_; }

  // Whether the last message reached the latest revision and said that the session is stopped.
  bool ended() const { return caught_up_ && stopped_; }

 private:
  Watch(StoreReader& store, const SessionRow& row) : store_(&store), id_(row.id), key_(row.key) {}

  // Adds trials until the message is full or has those of the revision `last`.
  absl::Status AddTrials(int64_t last, v1::WatchSessionResponse& message);

  StoreReader* store_;
  std::string id_;
  SessionKey key_;
  std::optional<int64_t> revision_;  // The last event that was sent whole.
  int steps_sent_ = 0;               // The steps already sent of the next event.
  bool caught_up_ = false;
  bool stopped_ = false;
};

}  // namespace natgrad::server
