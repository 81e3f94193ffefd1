#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "server/store/postgres/connection.h"
#include "server/store/postgres/database.h"

namespace natgrad::server {

// Connections that are opened as they are needed, up to a limit, and closed when they are not. A
// transaction on a lent connection is kept alive. Safe for concurrent use.
class PostgresPool {
 public:
  // Goes back to the pool when it is dropped, or is closed if it is of no more use.
  using Loan = std::unique_ptr<PostgresConnection, std::function<void(PostgresConnection*)>>;

  PostgresPool(PostgresDatabase& database, int limit);

  // Waits while all are lent.
  absl::StatusOr<Loan> Borrow();

 private:
  using Steady = std::chrono::steady_clock;

  struct Entry {
    std::shared_ptr<PostgresConnection> connection;
    int64_t generation = 0;
    // From then on, the connection is closed as soon as it is idle.
    Steady::time_point expiry;
  };

  absl::StatusOr<Entry> ReuseOrOpen(std::unique_lock<std::mutex>& lock);
  void TakeBack(Entry entry);
  bool IsStale(const Entry& entry) const;
  void TickOrEvict(const std::stop_token& stop);

  PostgresDatabase& database_;
  const int limit_;

  std::mutex mutex_;
  std::condition_variable one_returned_;
  // Guarded by mutex_.
  std::vector<Entry> idle_;
  std::vector<std::shared_ptr<PostgresConnection>> lent_;
  int borrowers_ = 0;  // Those that have a connection, and those for whom one is being opened.
  absl::Status last_refusal_;
  Steady::time_point next_attempt_;

  std::jthread tender_;
};

}  // namespace natgrad::server
