// Runs statements on a libpq connection in pipeline mode.
#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "server/store/postgres/connect.h"
#include "server/store/sql.h"

namespace natgrad::server {

// One connection to PostgreSQL. Statements are sent in a pipeline, so that many cost one round
// trip. After an error, every later call fails. Only one thread may use the connection at a time,
// except that KeepAlive may be called from any thread.
//
// A direct connection is given its settings once, and prepares each statement once. A pooler may
// run each transaction on another of its own connections, so through a pooler nothing is kept from
// one transaction to the next.
class PostgresConnection final : public SqlWriter {
 public:
  // Kinds of error that concern the whole database rather than one statement. They are recognized
  // by their SQLSTATE codes.
  enum class DatabaseFault : uint8_t { kNone, kReadOnly, kDiskFull };

  static absl::StatusOr<std::unique_ptr<PostgresConnection>> Open(const std::string& url,
                                                                  PostgresHost host);

  // Begin and Run send their statement without waiting. The next Query or Finish reports any error.
  absl::Status Begin(std::string_view mode = "ISOLATION LEVEL READ COMMITTED");
  absl::Status Run(std::string_view sql, std::initializer_list<SqlValue> arguments) override;
  absl::Status Run(std::string_view sql) { return Run(sql, {}); }

  absl::Status Query(std::string_view sql, std::span<const SqlValue> arguments,
                     const RowVisitor& visit);

  // Waits for the results of all statements that were sent.
  absl::Status Finish();

  // Sends a trivial statement if the open transaction has been silent for a while. The database
  // ends a transaction that is silent for ten seconds, to free the locks of a replica that hangs or
  // is cut off. So the pool calls this regularly while a transaction's user is computing.
  void KeepAlive();

  // Whether the connection has had no error, is in no transaction, and has not been closed by the
  // database.
  bool Reusable();
  DatabaseFault database_fault() const;
  bool through_pooler() const { return link_.through_pooler; }

 private:
  explicit PostgresConnection(PostgresLink link) : link_(std::move(link)) {}

  pg_conn* handle() const { return link_.handle.get(); }

  // These require mutex_ to be held.
  bool BetweenTransactions() const;
  void Send(std::string_view sql, std::span<const SqlValue> arguments);
  void SendSettings();
  void SendStatement(std::string_view sql, std::span<const SqlValue> arguments);
  void NoteSent(int succeeded);
  // Waits for all outstanding results. `visit`, if not null, gets the rows of the last statement.
  absl::Status Collect(const RowVisitor* visit);

  const PostgresLink link_;
  mutable std::mutex mutex_;
  // Guarded by mutex_.
  // Names of prepared statements, by their text and the types of their arguments.
  absl::flat_hash_map<std::string, std::string> statements_;
  int unanswered_ = 0;
  std::chrono::steady_clock::time_point last_answer_;
  absl::Status error_;
  DatabaseFault database_fault_ = DatabaseFault::kNone;
};

}  // namespace natgrad::server
