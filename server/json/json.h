// Messages and errors in protobuf's JSON form.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/message.h"

namespace natgrad::server {

// Empty text is an empty message. An error names the field at fault, or "body".
absl::Status ParseJson(absl::string_view text, google::protobuf::Message& message);

enum class FieldNames : uint8_t { kCamelCase, kAsDeclared };

// With every field that has no presence of its own, so that an empty list is there.
std::string ToJson(const google::protobuf::Message& message, FieldNames names);

// The same as one line of an answer.
std::string PrintJson(const google::protobuf::Message& message);

int HttpStatusOf(absl::StatusCode code);

// {"error": {"code", "status", "message", "details"}}, as in Google's APIs.
std::string PrintError(const absl::Status& error, int http_status);

}  // namespace natgrad::server
