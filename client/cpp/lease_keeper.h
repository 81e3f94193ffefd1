#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "natgrad/v1/service.pb.h"

namespace natgrad::client {

// Renews leases from a thread of its own, three times within their duration. Thread-safe.
class LeaseKeeper {
 public:
  // By trial id.
  using Leases = std::map<int64_t, v1::Lease>;
  // Returns the ids of the trials whose lease is lost.
  using Renew = std::function<std::vector<int64_t>(const Leases&, const std::stop_token&)>;

  explicit LeaseKeeper(Renew renew) : renew_(std::move(renew)) {}

  void Hold(const v1::Trial& trial, std::chrono::milliseconds duration);
  // A later attempt at the same trial stays held, and so does another point of the same id.
  // Attempt 0 is any attempt.
  void Drop(int64_t trial_id, int attempt, const std::string& ticket);

 private:
  void Run(const std::stop_token& stop, std::chrono::milliseconds interval);

  const Renew renew_;
  std::mutex mutex_;
  std::condition_variable_any stopped_;
  Leases held_;          // Guarded by mutex_.
  std::jthread thread_;  // Guarded by mutex_. Last, so that it ends first.
};

}  // namespace natgrad::client
