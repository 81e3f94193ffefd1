// What one request may hold and take, beside kMaxRequestBytes. docs/reference/api.md lists the
// limits.
#pragma once

#include <chrono>
#include <cstddef>

#include "absl/status/status.h"
#include "google/protobuf/descriptor.h"

namespace natgrad::server {

// Messages, map entries, and the texts and integers of lists, in the whole request. Each takes some
// 100 bytes once it is built, however few it took on the wire. Real numbers do not grow.
// There is room for a full batch of trials with 100 parameters or metrics each.
inline constexpr size_t kMaxRequestItems = 1'100'000;

// Of a health check, a stream of reflection, and the request that opens a watch or a backup.
inline constexpr size_t kMaxSmallRequestBytes = size_t{64} << 10U;

// Of objects and lists in JSON.
inline constexpr int kMaxJsonDepth = 20;
// Of messages. An object within a google.protobuf.Struct takes three levels.
inline constexpr int kMaxMessageDepth = 3 * kMaxJsonDepth + 4;

// From a request's headers to the last byte of its message or body.
inline constexpr std::chrono::seconds kArrivalTime(60);
// A request holds a thread while its message or body arrives. Past this many in one transport, the
// one that has taken longest gives way.
inline constexpr size_t kMaxArrivingRequests = 256;

// The most items of a repeated field or a map.
size_t MaxItemsOf(const google::protobuf::FieldDescriptor& field);

// These name no field: their callers know the path.
absl::Status TooManyItems(const google::protobuf::FieldDescriptor& field);
absl::Status TooManyItemsInAll();
absl::Status RequestTooLarge(size_t max_bytes);

}  // namespace natgrad::server
