#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "server/store/sql.h"

struct pg_conn;

namespace natgrad::server {

// One connection to PostgreSQL. Statements are prepared once and sent in a pipeline, so that many
// cost one round trip. After an error it is of no more use. Not safe for concurrent use.
class PostgresConnection final : public SqlWriter {
 public:
  // No error shows the URL, which may hold a password.
  static absl::StatusOr<std::unique_ptr<PostgresConnection>> Open(const std::string& url);

  PostgresConnection(const PostgresConnection&) = delete;
  PostgresConnection& operator=(const PostgresConnection&) = delete;
  ~PostgresConnection() override;

  // Only sends. The next Query or Finish reports what became of it.
  absl::Status Run(std::string_view sql, std::initializer_list<SqlValue> arguments) override;
  absl::Status Run(std::string_view sql) { return Run(sql, {}); }

  absl::Status Query(std::string_view sql, std::span<const SqlValue> arguments,
                     const RowVisitor& visit);

  // Waits for all that was sent.
  absl::Status Finish() { return Collect(nullptr); }

  // Whether it has had no error, is in no transaction and has not been closed by the database.
  bool Reusable();

 private:
  explicit PostgresConnection(pg_conn* connection) : connection_(connection) {}

  void Send(std::string_view sql, std::span<const SqlValue> arguments);
  // `visit` gets the rows of the last statement.
  absl::Status Collect(const RowVisitor* visit);
  void NoteSent(int succeeded);

  pg_conn* connection_;
  // Names of prepared statements, by their text and the types of their arguments.
  absl::flat_hash_map<std::string, std::string> statements_;
  int unanswered_ = 0;
  absl::Status error_;
};

}  // namespace natgrad::server
