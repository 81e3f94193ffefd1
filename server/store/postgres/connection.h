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
// trip. After an error it is of no more use. It has one user at a time, but for KeepAlive.
//
// A direct connection is given its settings once, and prepares each statement once. A pooler may
// run each transaction on another of its own connections, so through a pooler nothing is kept from
// one transaction to the next.
class PostgresConnection final : public SqlWriter {
 public:
  // Errors that concern the whole database, and not the statement that met them.
  enum class Trouble : uint8_t { kNone, kReadOnly, kDiskFull };

  static absl::StatusOr<std::unique_ptr<PostgresConnection>> Open(const std::string& url,
                                                                  PostgresHost host);

  // Begin and Run only send. The next Query or Finish reports what became of them.
  absl::Status Begin(std::string_view mode = "ISOLATION LEVEL READ COMMITTED");
  absl::Status Run(std::string_view sql, std::initializer_list<SqlValue> arguments) override;
  absl::Status Run(std::string_view sql) { return Run(sql, {}); }

  absl::Status Query(std::string_view sql, std::span<const SqlValue> arguments,
                     const RowVisitor& visit);

  // Waits for all that was sent.
  absl::Status Finish();

  // The database ends a transaction that is silent for ten seconds, and so frees the locks of a
  // replica that hangs or is cut off. While the user of a transaction computes, another thread
  // calls this every second or so.
  void KeepAlive();

  // Whether it has had no error, is in no transaction and has not been closed by the database.
  bool Reusable();
  Trouble trouble() const;
  bool through_pooler() const { return link_.through_pooler; }

 private:
  explicit PostgresConnection(PostgresLink link) : link_(std::move(link)) {}

  pg_conn* handle() const { return link_.handle.get(); }

  // These need mutex_.
  bool BetweenTransactions() const;
  void Send(std::string_view sql, std::span<const SqlValue> arguments);
  void SendSettings();
  void SendStatement(std::string_view sql, std::span<const SqlValue> arguments);
  void NoteSent(int succeeded);
  // `visit` gets the rows of the last statement.
  absl::Status Collect(const RowVisitor* visit);

  const PostgresLink link_;
  mutable std::mutex mutex_;
  // Guarded by mutex_.
  // Names of prepared statements, by their text and the types of their arguments.
  absl::flat_hash_map<std::string, std::string> statements_;
  int unanswered_ = 0;
  std::chrono::steady_clock::time_point last_answer_;
  absl::Status error_;
  Trouble trouble_ = Trouble::kNone;
};

}  // namespace natgrad::server
