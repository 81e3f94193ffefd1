// The pool of connections to PostgreSQL.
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

// Lends connections, opens them on demand up to a limit, and closes idle ones. A background thread
// keeps the transactions of lent connections alive. Safe for concurrent use.
class PostgresPool {
 public:
  // A borrowed connection. On destruction it returns to the pool, or is closed if it cannot be
  // reused.
  using Loan = std::unique_ptr<PostgresConnection, std::function<void(PostgresConnection*)>>;

  PostgresPool(PostgresDatabase& database, int limit);

  // Waits while all connections are lent, and returns UNAVAILABLE if that takes too long.
  absl::StatusOr<Loan> Borrow();

 private:
  using Steady = std::chrono::steady_clock;

  struct Entry {
    std::shared_ptr<PostgresConnection> connection;
    int64_t generation = 0;
    // After this time, the connection is closed as soon as it is idle.
    Steady::time_point expiry;
  };

  absl::StatusOr<Entry> ReuseOrOpen(std::unique_lock<std::mutex>& lock);
  void TakeBack(Entry entry);
  bool IsStale(const Entry& entry) const;
  // The background thread's loop: closes stale idle connections, and calls KeepAlive on lent ones.
  void Maintain(const std::stop_token& stop);

  PostgresDatabase& database_;
  const int limit_;

  std::mutex mutex_;
  std::condition_variable one_returned_;
  // Guarded by mutex_.
  std::vector<Entry> idle_;
  std::vector<std::shared_ptr<PostgresConnection>> lent_;
  int borrowers_ = 0;  // Callers that hold a connection, or for whom one is being opened.
  absl::Status last_refusal_;
  Steady::time_point next_attempt_;

  std::jthread maintainer_;
};

}  // namespace natgrad::server
