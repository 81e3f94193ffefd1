// Checks a request in protobuf's wire format before any memory is spent on parsing it.
#pragma once

#include <cstddef>
#include <string_view>

#include "absl/status/statusor.h"
#include "google/protobuf/descriptor.h"

namespace natgrad::server {

// Walks the message along its schema, without building it. It refuses anything past a limit of
// request_limits.h, and any field or enum number that the schema lacks, which the parser would
// silently ignore. An error names its field, unless the message as a whole is at fault.
//
// Returns an estimate of the bytes that the message will take once it is parsed.
absl::StatusOr<size_t> CheckWire(std::string_view wire, const google::protobuf::Descriptor& type);

}  // namespace natgrad::server
