#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace natgrad::client {

// Renews leases from a thread of its own, three times within their duration. Thread-safe.
class LeaseKeeper {
 public:
  // The attempt of each trial, by trial id.
  using Leases = std::map<int64_t, int>;
  // Returns the ids of the trials whose lease is lost.
  using Renew = std::function<std::vector<int64_t>(const Leases&, const std::stop_token&)>;

  explicit LeaseKeeper(Renew renew) : renew_(std::move(renew)) {}

  void Hold(int64_t trial_id, int attempt, std::chrono::milliseconds duration);
  // A later attempt at the same trial stays held. Attempt 0 is any attempt.
  void Drop(int64_t trial_id, int attempt);

 private:
  void Run(const std::stop_token& stop, std::chrono::milliseconds interval);

  const Renew renew_;
  std::mutex mutex_;
  std::condition_variable_any stopped_;
  Leases held_;          // Guarded by mutex_.
  std::jthread thread_;  // Guarded by mutex_. Last, so that it ends first.
};

}  // namespace natgrad::client
