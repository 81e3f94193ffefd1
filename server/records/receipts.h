// A receipt is the stored answer to a call that had a request id. It lets the server answer a
// repeated call without doing its work twice.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "google/protobuf/message.h"
#include "server/store/store.h"

namespace natgrad::server {

// Finds the event that holds a request's receipt, among a session's last kRememberedRequests.
// The receipts themselves stay in the store. Not safe for concurrent use.
class ReceiptIndex {
 public:
  static int64_t Hash(const std::string& request_id);

  // Hashes the whole request, to notice when one id is used for two different calls.
  static uint64_t Fingerprint(const google::protobuf::Message& request);

  // Requests must be added in the order of their revisions.
  void Add(RequestRow request);

  // Returns the revision of the latest request whose id has the same hash.
  std::optional<int64_t> Find(const std::string& request_id) const;

 private:
  std::deque<RequestRow> oldest_first_;
  absl::flat_hash_map<int64_t, int64_t> revisions_;  // Keyed by the hash of the request id.
};

}  // namespace natgrad::server
