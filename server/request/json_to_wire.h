// Protobuf's own reader of JSON is not used for requests. It reads null as 0 in a map and drops it
// from a list, takes minutes over deep lists, and does not always name the field at fault.
#pragma once

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "google/protobuf/descriptor.h"

namespace natgrad::server {

// The wire format of a message that is given in the JSON form of docs/reference/http.md. Empty text
// is an empty message. An error names the field at fault, or "body".
absl::StatusOr<std::string> JsonToWire(std::string json, const google::protobuf::Descriptor& type);

// The most that JsonToWire writes for a text of this size.
size_t MostWireBytesFor(size_t json_bytes);

}  // namespace natgrad::server
