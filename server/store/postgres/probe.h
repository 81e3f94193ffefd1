#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "server/store/postgres/database.h"

namespace natgrad::server {

// Asks the database now and then whether it takes writes, and what time it is there. Safe for
// concurrent use.
class PostgresProbe {
 public:
  explicit PostgresProbe(PostgresDatabase& database);

  absl::Status health() const;
  std::chrono::system_clock::time_point Now() const;

 private:
  using Steady = std::chrono::steady_clock;

  absl::Status Ask();
  absl::Status RequireRoom();
  absl::Status RequireStandbys();
  absl::Status ReadClock();
  void Watch(const std::stop_token& stop);

  PostgresDatabase& database_;
  // Only the thread that asks uses these two.
  std::unique_ptr<PostgresConnection> connection_;
  int64_t generation_ = 0;

  mutable std::mutex mutex_;
  // Guarded by mutex_.
  absl::Status health_;
  std::optional<Steady::time_point> asking_since_;
  std::chrono::nanoseconds clock_offset_;  // The database's Unix time less the steady clock's.

  std::jthread watcher_;
};

}  // namespace natgrad::server
