// The write side of one session's records.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "server/records/history.h"
#include "server/records/receipts.h"
#include "server/records/records.pb.h"
#include "server/store/store.h"

namespace natgrad::server {

// Queues a session's changes in the store, and remembers which requests they answered. Not safe for
// concurrent use.
class Journal {
 public:
  Journal(StoreWriter& store, SessionKey key) : store_(&store), key_(key) {}

  // Loads the index of the session's most recent request ids from the store.
  absl::Status Recover();

  // Adds the request id of an event that another server has stored to the index.
  void Remember(int64_t revision, const storage::Event& event);

  // Queues the change, together with the new status and the event that led to it.
  void Append(Change change, const storage::SessionStatus& status, const storage::Event& event);

  void AppendSnapshot(std::string snapshot);

  SessionKey key() const { return key_; }

  // No reply may reveal a change before this write is on disk.
  WriteId last_write() const { return last_write_; }

  // Waits until all writes so far can be read, and returns the history that has them.
  absl::StatusOr<History> AwaitHistory() const;

  // Returns the receipt of an earlier request with this id, if there was one.
  absl::StatusOr<std::optional<storage::Receipt>> FindReceipt(const std::string& request_id) const;

 private:
  StoreWriter* store_;
  SessionKey key_;
  WriteId last_write_ = 0;
  ReceiptIndex receipts_;
};

}  // namespace natgrad::server
