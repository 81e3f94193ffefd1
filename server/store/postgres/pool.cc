#include "server/store/postgres/pool.h"

#include "absl/strings/str_cat.h"

namespace natgrad::server {
namespace {

constexpr std::chrono::seconds kLongestWaitForConnection(30);
// For this long a failed attempt answers for all others, so that calls do not queue behind it.
constexpr std::chrono::milliseconds kPauseAfterRefusal(100);

}  // namespace

absl::StatusOr<PostgresPool::Loan> PostgresPool::Borrow() {
  std::unique_lock lock(mutex_);
  if (!one_returned_.wait_for(lock, kLongestWaitForConnection, [this] { return lent_ < limit_; })) {
    return absl::UnavailableError(
        absl::StrCat("all ", limit_, " connections to PostgreSQL are busy"));
  }
  ++lent_;
  absl::StatusOr<std::unique_ptr<PostgresConnection>> connection = ReuseOrOpen(lock);
  lock.unlock();
  if (!connection.ok()) {
    TakeBack(nullptr);
    return connection.status();
  }
  return Loan(connection->release(), [this](PostgresConnection* returned) {
    TakeBack(std::unique_ptr<PostgresConnection>(returned));
  });
}

absl::StatusOr<std::unique_ptr<PostgresConnection>> PostgresPool::ReuseOrOpen(
    std::unique_lock<std::mutex>& lock) {
  while (!idle_.empty()) {
    std::unique_ptr<PostgresConnection> connection = std::move(idle_.back());
    idle_.pop_back();
    if (connection->Reusable()) return connection;
  }
  if (std::chrono::steady_clock::now() < next_attempt_) return last_refusal_;
  lock.unlock();
  absl::StatusOr<std::unique_ptr<PostgresConnection>> opened = PostgresConnection::Open(url_);
  lock.lock();
  if (!opened.ok()) {
    last_refusal_ = opened.status();
    next_attempt_ = std::chrono::steady_clock::now() + kPauseAfterRefusal;
  }
  return opened;
}

void PostgresPool::TakeBack(std::unique_ptr<PostgresConnection> connection) {
  // Closing it ends its transaction, whose locks others may be waiting for.
  if (connection && !connection->Reusable()) connection.reset();
  const std::lock_guard lock(mutex_);
  if (connection) idle_.push_back(std::move(connection));
  --lent_;
  one_returned_.notify_one();
}

}  // namespace natgrad::server
