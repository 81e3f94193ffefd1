// Monitors the health and the clock of the PostgreSQL database.
#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "server/store/postgres/database.h"

namespace natgrad::server {

// Checks regularly, on a thread of its own, whether the database accepts writes, and reads the
// database's clock. Safe for concurrent use.
class PostgresProbe {
 public:
  explicit PostgresProbe(PostgresDatabase& database);

  absl::Status health() const;
  std::chrono::system_clock::time_point Now() const;

 private:
  using Steady = std::chrono::steady_clock;

  absl::Status CheckDatabase();
  absl::Status RequireRoom();
  absl::Status RequireStandbys();
  absl::Status ReadClock();
  void Watch(const std::stop_token& stop);

  PostgresDatabase& database_;
  // Only the probing thread uses these two.
  std::unique_ptr<PostgresConnection> connection_;
  int64_t generation_ = 0;

  mutable std::mutex mutex_;
  // Guarded by mutex_.
  absl::Status health_;
  std::optional<Steady::time_point> check_start_;
  // The database's Unix time minus the time of this machine's steady clock.
  std::chrono::nanoseconds clock_offset_;

  std::jthread watcher_;
};

}  // namespace natgrad::server
