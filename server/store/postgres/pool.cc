#include "server/store/postgres/pool.h"

#include "absl/strings/str_cat.h"

namespace natgrad::server {
namespace {

// None of the times below was tuned. This one equals the connections' lock_timeout.
constexpr std::chrono::seconds kLongestWaitForConnection(30);
// After a failed attempt to connect, callers get the same error for this long instead of each
// waiting for an attempt of its own.
constexpr std::chrono::milliseconds kPauseAfterRefusal(100);
// An idle direct connection is closed after this time. A longer one saves reconnecting, and
// occupies more of the database's connections.
constexpr std::chrono::seconds kLongestIdleTime(5);
// A pooler in session mode lets other clients wait until one of its own connections is free. So
// even a busy connection to a pooler is given back after this time.
constexpr std::chrono::seconds kLifeThroughPooler(1);
// How often idle connections are closed and open transactions kept alive.
constexpr std::chrono::milliseconds kMaintenanceInterval(500);

}  // namespace

PostgresPool::PostgresPool(PostgresDatabase& database, int limit)
    : database_(database),
      limit_(limit),
      maintainer_([this](const std::stop_token& stop) { Maintain(stop); }) {}

absl::StatusOr<PostgresPool::Loan> PostgresPool::Borrow() {
  std::unique_lock lock(mutex_);
  if (!one_returned_.wait_for(lock, kLongestWaitForConnection,
                              [this] { return borrowers_ < limit_; })) {
    return absl::UnavailableError(
        absl::StrCat("all ", limit_, " connections to PostgreSQL are busy"));
  }
  ++borrowers_;
  absl::StatusOr<Entry> entry = ReuseOrOpen(lock);
  if (!entry.ok()) {
    --borrowers_;
    one_returned_.notify_one();
    return entry.status();
  }
  PostgresConnection* connection = lent_.emplace_back(entry->connection).get();
  return Loan(connection, [this, lent = *std::move(entry)](PostgresConnection*) mutable {
    TakeBack(std::move(lent));
  });
}

absl::StatusOr<PostgresPool::Entry> PostgresPool::ReuseOrOpen(std::unique_lock<std::mutex>& lock) {
  while (!idle_.empty()) {
    Entry entry = std::move(idle_.back());
    idle_.pop_back();
    if (!IsStale(entry) && entry.connection->Reusable()) return entry;
  }
  if (Steady::now() < next_attempt_) return last_refusal_;
  const int64_t generation = database_.generation;
  lock.unlock();
  absl::StatusOr<std::unique_ptr<PostgresConnection>> opened =
      PostgresConnection::Open(database_.url, PostgresHost::kWritable);
  lock.lock();
  if (opened.ok()) return Entry{*std::move(opened), generation, Steady::now() + kLifeThroughPooler};
  last_refusal_ = opened.status();
  next_attempt_ = Steady::now() + kPauseAfterRefusal;
  // The pool has no working connection. A new generation makes the probe reconnect too, so that its
  // older connection does not keep reporting the database as healthy.
  if (lent_.empty() && idle_.empty()) ++database_.generation;
  return last_refusal_;
}

void PostgresPool::TakeBack(Entry entry) {
  const PostgresConnection::DatabaseFault fault = entry.connection->database_fault();
  if (fault == PostgresConnection::DatabaseFault::kReadOnly) ++database_.generation;
  if (fault == PostgresConnection::DatabaseFault::kDiskFull) database_.disk_was_full = true;
  if (!entry.connection->through_pooler()) entry.expiry = Steady::now() + kLongestIdleTime;
  // Closing a connection ends its transaction, whose locks others may be waiting for.
  const bool keep = !IsStale(entry) && entry.connection->Reusable();

  const std::lock_guard lock(mutex_);
  std::erase(lent_, entry.connection);
  if (keep) idle_.push_back(std::move(entry));
  --borrowers_;
  one_returned_.notify_one();
}

bool PostgresPool::IsStale(const Entry& entry) const {
  return entry.generation != database_.generation || entry.expiry <= Steady::now();
}

void PostgresPool::Maintain(const std::stop_token& stop) {
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex_);
  while (
      !stopped.wait_for(lock, stop, kMaintenanceInterval, [&] { return stop.stop_requested(); })) {
    std::erase_if(idle_, [this](const Entry& entry) { return IsStale(entry); });
    const std::vector<std::shared_ptr<PostgresConnection>> lent = lent_;
    lock.unlock();
    for (const auto& connection : lent) connection->KeepAlive();
    lock.lock();
  }
}

}  // namespace natgrad::server
