// Writes messages and errors in protobuf's JSON form. server/request/ reads it.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "google/protobuf/message.h"

namespace natgrad::server {

enum class FieldNames : uint8_t { kCamelCase, kAsDeclared };

// With every field that has no presence of its own, so that an empty list is there.
std::string ToJson(const google::protobuf::Message& message, FieldNames names);

// The same as one line of an answer.
std::string PrintJson(const google::protobuf::Message& message);

int HttpStatusOf(absl::StatusCode code);

// {"error": {"code", "status", "message", "details"}}, as in Google's APIs.
std::string PrintError(const absl::Status& error, int http_status);

}  // namespace natgrad::server
