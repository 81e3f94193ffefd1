// What a project uses of one server, for its limits and its metrics.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace natgrad::server {

// Safe for concurrent use.
struct Usage {
  // Totals over the sessions in memory.
  std::atomic<int64_t> running_trials = 0;
  std::atomic<int64_t> optimizer_bytes = 0;
  std::atomic<int64_t> sessions_with_unstored_reports = 0;

  // Counts since the server started.
  std::atomic<int64_t> completed_trials = 0;
  std::atomic<int64_t> failed_trials = 0;
  std::atomic<int64_t> abandoned_trials = 0;
  std::atomic<int64_t> trials_stopped_early = 0;  // These are among the completed ones.
  std::atomic<int64_t> measurements = 0;
  std::atomic<int64_t> expired_leases = 0;
  std::atomic<int64_t> asks_at_limit = 0;
  std::atomic<int64_t> session_loads = 0;
};

// One session's part of a total in Usage. It is subtracted when the session leaves memory.
class UsageShare {
 public:
  explicit UsageShare(std::atomic<int64_t>& total) : total_(total) {}
  UsageShare(const UsageShare&) = delete;
  UsageShare& operator=(const UsageShare&) = delete;
  ~UsageShare() { Set(0); }

  void Set(int64_t amount) {
    if (amount != amount_) total_ += amount - std::exchange(amount_, amount);
  }

  // Adds one, unless the total would pass `limit`.
  bool TryAdd(int64_t limit) {
    if (total_.fetch_add(1) < limit) {
      ++amount_;
      return true;
    }
    --total_;
    return false;
  }

 private:
  std::atomic<int64_t>& total_;
  int64_t amount_ = 0;
};

}  // namespace natgrad::server
