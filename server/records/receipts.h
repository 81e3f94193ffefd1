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

  // Tells two requests with the same id apart.
  static uint64_t Fingerprint(const google::protobuf::Message& request);

  // Revisions must rise.
  void Add(RequestRow request);

  // The revision of the latest request whose id has the same hash.
  std::optional<int64_t> Find(const std::string& request_id) const;

 private:
  std::deque<RequestRow> oldest_first_;
  absl::flat_hash_map<int64_t, int64_t> revisions_;  // By hash.
};

}  // namespace natgrad::server
