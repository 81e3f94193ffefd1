// Checks the entries of a protobuf map, whose order differs from one copy to the next.
#pragma once

#include <string>
#include <utility>

#include "absl/status/status.h"
#include "google/protobuf/map.h"

namespace natgrad::server {

// Calls `check` with each key and value, and returns the error of the key that is first in the
// alphabet. So the same request always gets the same error.
template <typename Value, typename Check>
absl::Status CheckEntries(const google::protobuf::Map<std::string, Value>& map, Check check) {
  absl::Status first_error;
  const std::string* first_key = nullptr;
  for (const auto& [key, value] : map) {
    absl::Status status = check(key, value);
    if (status.ok() || (first_key != nullptr && *first_key < key)) continue;
    first_error = std::move(status);
    first_key = &key;
  }
  return first_error;
}

}  // namespace natgrad::server
