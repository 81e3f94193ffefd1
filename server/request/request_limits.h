// The limits on one request, apart from kMaxRequestBytes. docs/reference/api.md lists them for
// users. Unless a derivation is given, each was chosen to lie well above real use, and was not
// tuned.
#pragma once

#include <chrono>
#include <cstddef>

#include "absl/status/status.h"
#include "google/protobuf/descriptor.h"

namespace natgrad::server {

// The most messages, map entries, and strings or integers in lists that a request may hold in all.
// Each takes some 100 bytes once parsed, however small it was on the wire. Doubles in lists do not
// count, as parsing does not enlarge them. The limit leaves room for a full batch of trials with
// 100 parameters or metrics each.
inline constexpr size_t kMaxRequestItems = 1'100'000;

// The size limit of a health check, a reflection stream, and the request that opens a watch or a
// backup.
inline constexpr size_t kMaxSmallRequestBytes = size_t{64} << 10U;

// How deeply objects and lists may be nested in JSON.
inline constexpr int kMaxJsonDepth = 20;
// How deeply messages may be nested. Each JSON object within a google.protobuf.Struct takes three
// levels.
inline constexpr int kMaxMessageDepth = 3 * kMaxJsonDepth + 4;

// The time allowed from a request's headers to the last byte of its message or body.
inline constexpr std::chrono::seconds kArrivalTime(60);
// A request holds a thread while its message or body arrives. When one transport has more arriving
// than this, the oldest is cancelled.
inline constexpr size_t kMaxArrivingRequests = 256;

// The most items of a repeated field or a map.
size_t MaxItemsOf(const google::protobuf::FieldDescriptor& field);

// The errors for these limits. They name no field, because only the caller knows its path.
absl::Status TooManyItems(const google::protobuf::FieldDescriptor& field);
absl::Status TooManyItemsInAll();
absl::Status RequestTooLarge(size_t max_bytes);

}  // namespace natgrad::server
