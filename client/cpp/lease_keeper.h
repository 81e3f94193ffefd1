// Keeps the leases of running trials from expiring. Not a public header.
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

// Renews leases from a thread of its own. It does so three times within their duration, so that a
// lease survives one failed renewal. Thread-safe.
class LeaseKeeper {
 public:
  // The keys are trial ids.
  using Leases = std::map<int64_t, v1::Lease>;
  // Sends one renewal to the server, and returns the ids of the trials whose lease is lost.
  using Renew = std::function<std::vector<int64_t>(const Leases&, const std::stop_token&)>;

  explicit LeaseKeeper(Renew renew) : renew_(std::move(renew)) {}

  // Starts to renew the trial's lease. The first call's `duration` sets the interval.
  void Hold(const v1::Trial& trial, std::chrono::milliseconds duration);
  // Stops renewing a lease, but only if the attempt and the ticket match: the same id may since
  // have
  // been handed out again. Attempt 0 matches any attempt.
  void Drop(int64_t trial_id, int attempt, const std::string& ticket);

 private:
  void Run(const std::stop_token& stop, std::chrono::milliseconds interval);

  const Renew renew_;
  std::mutex mutex_;
  std::condition_variable_any stopped_;
  Leases held_;          // Guarded by mutex_.
  std::jthread thread_;  // Guarded by mutex_. Declared last, so that it ends first.
};

}  // namespace natgrad::client
