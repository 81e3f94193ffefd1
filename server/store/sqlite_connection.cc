#include "server/store/sqlite_connection.h"

#include <sqlite3.h>

#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace natgrad::server {
namespace {

// How long to wait for a lock on the database, which only another program, such as a backup, can
// hold. The time was not tuned.
constexpr int kBusyTimeoutMilliseconds = 30'000;
// The most prepared statements that a connection keeps, since filters can produce any number of
// different queries. The number was not tuned.
constexpr size_t kMaxPreparedStatements = 64;

// Binds one argument of a statement. Arguments outlive the statement's run, so SQLite need not copy
// them.
struct Binder {
  int operator()(std::nullptr_t) const { return sqlite3_bind_null(statement, index); }
  int operator()(int64_t value) const { return sqlite3_bind_int64(statement, index, value); }
  int operator()(double value) const { return sqlite3_bind_double(statement, index, value); }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, index, text.data(), text.size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }
  int operator()(Blob blob) const {
    return sqlite3_bind_blob64(statement, index, blob.bytes.data(), blob.bytes.size(),
                               SQLITE_STATIC);
  }

  sqlite3_stmt* statement;
  int index;
};

class SqliteRow final : public SqlRow {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  bool IsNull(int column) const override {
    return sqlite3_column_type(statement_, column) == SQLITE_NULL;
  }
  int64_t Integer(int column) const override { return sqlite3_column_int64(statement_, column); }
  double Real(int column) const override { return sqlite3_column_double(statement_, column); }
  std::string Bytes(int column) const override {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {bytes, bytes + sqlite3_column_bytes(statement_, column)};
  }

 private:
  sqlite3_stmt* statement_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<SqliteConnection>> SqliteConnection::Open(const std::string& path,
                                                                         const std::string& vfs) {
  sqlite3* database = nullptr;
  const int code = sqlite3_open_v2(path.c_str(), &database,
                                   SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
                                   vfs.empty() ? nullptr : vfs.c_str());
  std::unique_ptr<SqliteConnection> connection(new SqliteConnection(database));
  if (code != SQLITE_OK) return connection->LastError();
  sqlite3_busy_timeout(database, kBusyTimeoutMilliseconds);
  return connection;
}

SqliteConnection::~SqliteConnection() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
  sqlite3_close(database_);
}

absl::Status SqliteConnection::RunScript(const std::string& sql) {
  const int code = sqlite3_exec(database_, sql.c_str(), nullptr, nullptr, nullptr);
  return code == SQLITE_OK ? absl::OkStatus() : LastError();
}

absl::Status SqliteConnection::Run(std::string_view sql,
                                   std::initializer_list<SqlValue> arguments) {
  return Query(sql, arguments, [](const SqlRow&) { return true; });
}

// SQLite builds a whole row in memory before writing it, except for a zeroblob at the row's end. To
// avoid that copy of a large snapshot, the row is inserted with zeros, which are then overwritten.
absl::Status SqliteConnection::PutSnapshot(int64_t session, Blob snapshot) {
  const int64_t size = snapshot.bytes.size();
  NATGRAD_RETURN_IF_ERROR(Run("REPLACE INTO snapshots VALUES (?, zeroblob(?))", {session, size}));
  sqlite3_blob* body = nullptr;
  if (sqlite3_blob_open(database_, "main", "snapshots", "body", session, /*flags=*/1, &body) !=
      SQLITE_OK) {
    return LastError();
  }
  const absl::Cleanup close = [body] { sqlite3_blob_close(body); };
  const int code = sqlite3_blob_write(body, snapshot.bytes.data(), size, 0);
  return code == SQLITE_OK ? absl::OkStatus() : LastError();
}

absl::Status SqliteConnection::Query(std::string_view sql, std::span<const SqlValue> arguments,
                                     const RowVisitor& visit) {
  NATGRAD_ASSIGN_OR_RETURN(sqlite3_stmt* const statement, Prepare(sql));
  const absl::Cleanup reset = [statement] { sqlite3_reset(statement); };
  int index = 0;
  for (const SqlValue& argument : arguments) {
    if (std::visit(Binder{statement, ++index}, argument) != SQLITE_OK) return LastError();
  }
  int code = sqlite3_step(statement);
  while (code == SQLITE_ROW && visit(SqliteRow(statement))) code = sqlite3_step(statement);
  return code == SQLITE_ROW || code == SQLITE_DONE ? absl::OkStatus() : LastError();
}

absl::StatusOr<int64_t> SqliteConnection::QueryInteger(std::string_view sql) {
  int64_t value = 0;
  NATGRAD_RETURN_IF_ERROR(Query(sql, {}, [&](const SqlRow& row) {
    value = row.Integer(0);
    return false;
  }));
  return value;
}

absl::Status SqliteConnection::Transact(const std::function<absl::Status()>& work) {
  NATGRAD_RETURN_IF_ERROR(Run("BEGIN IMMEDIATE"));
  // ROLLBACK may fail harmlessly, because some errors have already rolled the transaction back.
  absl::Cleanup roll_back = [this] { Run("ROLLBACK").IgnoreError(); };
  NATGRAD_RETURN_IF_ERROR(work());
  NATGRAD_RETURN_IF_ERROR(Run("COMMIT"));
  std::move(roll_back).Cancel();
  return absl::OkStatus();
}

int64_t SqliteConnection::changed_rows() const { return sqlite3_changes64(database_); }

absl::StatusOr<sqlite3_stmt*> SqliteConnection::Prepare(std::string_view sql) {
  const auto found = statements_.find(absl::string_view(sql.data(), sql.size()));
  if (found != statements_.end()) return found->second;
  if (statements_.size() == kMaxPreparedStatements) {
    sqlite3_finalize(statements_.extract(statements_.begin()).mapped());
  }
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(database_, sql.data(), sql.size(), &statement, nullptr) != SQLITE_OK) {
    return LastError();
  }
  statements_.emplace(std::string(sql), statement);
  return statement;
}

absl::Status SqliteConnection::LastError() const {
  const int code = sqlite3_errcode(database_);
  std::string message = sqlite3_errmsg(database_);
  const int system_code = sqlite3_system_errno(database_);
  if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && system_code != 0) {
    absl::StrAppend(&message, " (", std::generic_category().message(system_code), ")");
  }
  const bool damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
  return damaged ? absl::DataLossError(message) : absl::InternalError(message);
}

}  // namespace natgrad::server
