// Converts the JSON body of a request to protobuf's wire format, so that HTTP and gRPC requests
// pass the same checks.
//
// Protobuf's own JSON parser is not used. It reads null as 0 in a map and drops it from a list,
// takes minutes over deeply nested lists, and does not always name the field at fault.
#pragma once

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "google/protobuf/descriptor.h"

namespace natgrad::server {

// Converts a message from the JSON form of docs/reference/http.md. Empty text is an empty message.
// An error names the field at fault, or "body".
absl::StatusOr<std::string> JsonToWire(std::string json, const google::protobuf::Descriptor& type);

// The most bytes that JsonToWire returns for a text of this size.
size_t MostWireBytesFor(size_t json_bytes);

}  // namespace natgrad::server
