// What the service accepts. Those of a space are in core/space/space.h; docs/reference/api.md lists
// all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/status.h"

namespace natgrad::server {

inline constexpr size_t kMaxRequestBytes = size_t{64} << 20U;
inline constexpr size_t kMaxSpecBytes = size_t{8} << 20U;
// Lists stop short of the 4 MiB that gRPC clients accept by default.
inline constexpr size_t kMaxPageBytes = size_t{3} << 20U;
inline constexpr int kDefaultPageSize = 100;
inline constexpr int kMaxPageSize = 1'000;

inline constexpr int kMaxBatch = 10'000;
inline constexpr int kMaxMetrics = 1'000;
inline constexpr int kMaxConstraints = 1'000;
inline constexpr int kMaxResiduals = 100'000;
inline constexpr size_t kMaxNameBytes = 256;
inline constexpr size_t kMaxReasonBytes = size_t{16} << 10U;

// A session at any of these limits answers an ask with a retry delay.
inline constexpr int64_t kMaxOpenTrials = 100'000;
inline constexpr int64_t kMaxOpenVariables = 25'000'000;
// The points of open trials stay in memory. This counts them as they are sent, and is 10 million
// reals. The optimizer's record of them and its snapshot take about as much again.
inline constexpr int64_t kMaxOpenPointBytes = 80'000'000;

// So that a slow session cannot take all of a server's threads.
inline constexpr int kMaxCallsInSession = 2'000;

inline constexpr int kMaxInterruptions = 100;
// An evaluation that is killed this often is taken to be the cause.
inline constexpr int kMaxKills = 3;
inline constexpr int64_t kRememberedRequests = 100'000;
inline constexpr int kMaxFunctionParts = 1'000;
// A larger one would hold up the writes of other sessions. Its session is rebuilt from events.
inline constexpr size_t kMaxSnapshotBytes = size_t{256} << 20U;
inline constexpr int kMaxWatchers = 1'000;
inline constexpr int kMaxHttpConnections = 4'000;
// Each may keep a core busy for seconds.
inline constexpr int kMaxAnalyses = 4;

// Within kMaxNameBytes, and without control characters. It may be empty.
absl::Status CheckLabel(const std::string& field, const std::string& text);

// A label that is not empty.
absl::Status CheckName(const std::string& field, const std::string& text);

// `unit` is plural, as in "bytes".
absl::Status CheckSize(const std::string& field, size_t size, size_t limit, const char* unit);

}  // namespace natgrad::server
