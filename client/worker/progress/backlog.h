// Holds the measurements that the server does not have yet.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "client/worker/progress/curve_reader.h"

namespace natgrad::worker {

// The server's limit on the measurements in one call.
inline constexpr size_t kMaxBacklog = 10'000;

// If more measurements come than one call can take, as during an outage, it keeps evenly spaced
// ones and the newest. Thread-safe.
class Backlog {
 public:
  // The steps must rise.
  void Add(CurvePoint point);
  std::vector<CurvePoint> Points() const;
  // Forgets the measurements up to `step`, which the server now has.
  void RemoveThrough(double step);

 private:
  mutable std::mutex mutex_;
  // All guarded by mutex_. One measurement in `stride_` is kept, and `passed_` have come since.
  std::vector<CurvePoint> kept_;
  int64_t stride_ = 1;
  int64_t passed_ = 0;
  // The newest measurement, unless that is in `kept_`.
  std::optional<CurvePoint> newest_;
};

}  // namespace natgrad::worker
