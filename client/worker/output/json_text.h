// Parses the not quite standard JSON that simulators print.
#pragma once

#include <google/protobuf/struct.pb.h>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace natgrad::worker {

using Json = google::protobuf::Value;

// How deeply lists and objects may be nested.
inline constexpr int kMaxJsonDepth = 32;

// Parses one value. Programs that print JSON by hand also write NaN, -inf, None or 1.5D+03 without
// quotes; those become strings. An error gives only the cause.
absl::StatusOr<Json> ParseJson(absl::string_view text);

}  // namespace natgrad::worker
