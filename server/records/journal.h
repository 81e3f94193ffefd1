#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "server/records/history.h"
#include "server/records/receipts.h"
#include "server/records/records.pb.h"
#include "server/store/store.h"

namespace natgrad::server {

// One session's writes, and the reads that must see them. Not safe for concurrent use.
class Journal {
 public:
  Journal(StoreWriter& store, SessionKey key) : store_(&store), key_(key) {}

  // Loads the requests that are still remembered.
  absl::Status Recover();

  // Notes the request of an event that is stored.
  void Remember(int64_t revision, const storage::Event& event);

  // Queues the change, with the status and with the event that leads to its revision.
  void Append(Change change, const storage::SessionStatus& status, const storage::Event& event);

  void AppendSnapshot(std::string snapshot);

  SessionKey key() const { return key_; }

  // No reply may reveal a change before this write is on disk.
  WriteId last_write() const { return last_write_; }

  // Waits for the writes so far, so that the history has them.
  absl::StatusOr<History> AwaitHistory() const;

  // The receipt of an earlier request with this id.
  absl::StatusOr<std::optional<storage::Receipt>> FindReceipt(const std::string& request_id) const;

 private:
  StoreWriter* store_;
  SessionKey key_;
  WriteId last_write_ = 0;
  ReceiptIndex receipts_;
};

}  // namespace natgrad::server
