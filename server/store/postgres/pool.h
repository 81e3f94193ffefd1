#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "server/store/postgres/connection.h"

namespace natgrad::server {

// Connections that are opened as they are needed, up to a limit. Safe for concurrent use.
class PostgresPool {
 public:
  // Goes back to the pool when it is dropped, or is closed if it is of no more use.
  using Loan = std::unique_ptr<PostgresConnection, std::function<void(PostgresConnection*)>>;

  PostgresPool(std::string url, int limit) : url_(std::move(url)), limit_(limit) {}

  // Waits while all are lent.
  absl::StatusOr<Loan> Borrow();

 private:
  absl::StatusOr<std::unique_ptr<PostgresConnection>> ReuseOrOpen(
      std::unique_lock<std::mutex>& lock);
  void TakeBack(std::unique_ptr<PostgresConnection> connection);

  const std::string url_;
  const int limit_;

  std::mutex mutex_;
  std::condition_variable one_returned_;
  // Guarded by mutex_.
  std::vector<std::unique_ptr<PostgresConnection>> idle_;
  int lent_ = 0;
  absl::Status last_refusal_;
  std::chrono::steady_clock::time_point next_attempt_;
};

}  // namespace natgrad::server
