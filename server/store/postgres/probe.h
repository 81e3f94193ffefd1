#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "server/store/postgres/pool.h"

namespace natgrad::server {

// Asks the database now and then whether it takes writes, and what time it is there. Safe for
// concurrent use.
class PostgresProbe {
 public:
  explicit PostgresProbe(const std::string& url);

  absl::Status health() const;
  std::chrono::system_clock::time_point Now() const;

 private:
  using Steady = std::chrono::steady_clock;

  absl::Status Ask();
  void Watch(const std::stop_token& stop);

  PostgresPool pool_;
  mutable std::mutex mutex_;
  // Guarded by mutex_.
  absl::Status health_;
  std::optional<Steady::time_point> asking_since_;
  std::chrono::nanoseconds clock_offset_;  // The database's Unix time less the steady clock's.

  std::jthread watcher_;
};

}  // namespace natgrad::server
