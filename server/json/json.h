// Writes messages and errors in protobuf's JSON form. Reading JSON is the job of server/request.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "google/protobuf/message.h"

namespace natgrad::server {

enum class FieldNames : uint8_t { kCamelCase, kAsDeclared };

// Returns `message` as JSON. Fields that do not track presence are written even at their defaults,
// so an empty list appears as [].
std::string ToJson(const google::protobuf::Message& message, FieldNames names);

// Returns `message` as one line of an HTTP answer: in camel case, with a newline at the end.
std::string PrintJson(const google::protobuf::Message& message);

int HttpStatusOf(absl::StatusCode code);

// Returns the line {"error": {"code", "status", "message", "details"}}, as Google's APIs write it.
std::string PrintError(const absl::Status& error, int http_status);

}  // namespace natgrad::server
