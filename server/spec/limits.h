// The sizes and counts that the service accepts. The limits of a space are in core/space/space.h,
// and docs/reference/api.md lists them all. Unless a comment derives one, each is a round number
// far above real use, and was not tuned.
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
// The most pieces into which a derived objective or one side of its limit is split. It allows for
// three quantities at three levels each, and bounds the outputs that a model must fit.
inline constexpr int kMaxPieces = 32;
inline constexpr int kMaxResiduals = 100'000;
// The most measurements that are stored of one curve, and the most curves in one answer. Together
// they take 3.2 MB, which gRPC clients accept by default.
inline constexpr int kMaxStoredMeasurements = 2'000;
inline constexpr int kMaxCurves = 100;
inline constexpr int kMaxLabels = 64;
inline constexpr size_t kMaxNameBytes = 256;
inline constexpr size_t kMaxReasonBytes = size_t{16} << 10U;

// A session at any of these limits answers an ask with a retry delay, and refuses to enqueue.
inline constexpr int64_t kMaxOpenTrials = 100'000;
inline constexpr int64_t kMaxOpenVariables = 25'000'000;
// The points of open trials stay in memory. This limit counts their bytes on the wire, and allows
// 10 million reals. The optimizer's record of them and its snapshot take about as much again.
inline constexpr int64_t kMaxOpenPointBytes = 80'000'000;

// Keeps one slow session from taking all of a server's threads.
inline constexpr int kMaxCallsInSession = 2'000;

inline constexpr int kMaxInterruptions = 100;
// After this many kills, the point itself is taken to be the cause, and its trial fails.
inline constexpr int kMaxKills = 3;
inline constexpr int64_t kRememberedRequests = 100'000;
inline constexpr int kMaxFunctionParts = 1'000;
// Writing a larger snapshot would hold up other sessions, so such a session is rebuilt from its
// events instead.
inline constexpr size_t kMaxSnapshotBytes = size_t{256} << 20U;
inline constexpr int kMaxWatchers = 1'000;
inline constexpr int kMaxHttpConnections = 4'000;
// Each analysis may keep a core busy for seconds.
inline constexpr int kMaxAnalyses = 4;
// The forks that a project may have in progress on one server. Each may keep a core busy for
// minutes. The number is a choice that was not tuned.
inline constexpr int kMaxForks = 4;

// Refuses a text that is longer than kMaxNameBytes or has control characters. It may be empty.
absl::Status CheckLabel(const std::string& field, const std::string& text);

// Like CheckLabel, but also refuses an empty text.
absl::Status CheckName(const std::string& field, const std::string& text);

// Refuses a size above the limit. `unit` is a plural for the message, such as "bytes".
absl::Status CheckSize(const std::string& field, size_t size, size_t limit, const char* unit);

}  // namespace natgrad::server
