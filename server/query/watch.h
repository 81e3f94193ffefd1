#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "natgrad/v1/service.pb.h"
#include "server/store/store.h"

namespace natgrad::server {

// A reader's place in a session's events. It follows the store rather than the session, so a
// watcher that stalls holds no memory and delays nobody.
class Watch {
 public:
  static absl::StatusOr<Watch> Start(StoreReader& store, const std::string& project,
                                     const v1::WatchSessionRequest& request);

  // What has happened since the last message, if anything. There is always a first message.
  absl::StatusOr<std::optional<v1::WatchSessionResponse>> Next();

  // Makes the next call of Next give a message, even if nothing has happened.
  void RequestMessage() { caught_up_ = false; }

  // Whether the last message left nothing out.
  bool caught_up() const { return caught_up_; }

  // Whether it did, and said that the session is stopped.
  bool ended() const { return caught_up_ && stopped_; }

 private:
  Watch(StoreReader& store, const SessionRow& row) : store_(&store), id_(row.id), key_(row.key) {}

  // Adds trials until the message is full or has those of the revision `last`.
  absl::Status AddTrials(int64_t last, v1::WatchSessionResponse& message);

  StoreReader* store_;
  std::string id_;
  SessionKey key_;
  std::optional<int64_t> revision_;  // The last event that was sent whole.
  int steps_sent_ = 0;               // Of the event after it.
  bool caught_up_ = false;
  bool stopped_ = false;
};

}  // namespace natgrad::server
