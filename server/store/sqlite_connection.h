// A thin wrapper of SQLite's C interface that returns statuses.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "server/store/sql.h"

struct sqlite3;
struct sqlite3_stmt;

namespace natgrad::server {

// One SQLite connection, which keeps its prepared statements. Not safe for concurrent use.
class SqliteConnection final : public SqlWriter {
 public:
  // `vfs` names a registered SQLite VFS; empty is the operating system's.
  static absl::StatusOr<std::unique_ptr<SqliteConnection>> Open(const std::string& path,
                                                                const std::string& vfs);

  SqliteConnection(const SqliteConnection&) = delete;
  SqliteConnection& operator=(const SqliteConnection&) = delete;
  ~SqliteConnection() override;

  // Runs one or more statements that have no arguments, and discards their results.
  absl::Status RunScript(const std::string& sql);

  absl::Status Run(std::string_view sql, std::initializer_list<SqlValue> arguments) override;
  absl::Status PutSnapshot(int64_t session, Blob snapshot) override;
  absl::Status Run(std::string_view sql) { return Run(sql, {}); }
  absl::Status Query(std::string_view sql, std::span<const SqlValue> arguments,
                     const RowVisitor& visit);
  absl::StatusOr<int64_t> QueryInteger(std::string_view sql);

  // Commits what `work` does, or rolls it back if anything fails.
  absl::Status Transact(const std::function<absl::Status()>& work);

  // The number of rows that the last statement changed.
  int64_t changed_rows() const;

 private:
  explicit SqliteConnection(sqlite3* database) : database_(database) {}

  absl::StatusOr<sqlite3_stmt*> Prepare(std::string_view sql);
  // SQLite's last error: DATA_LOSS if its code says that the file is damaged, and otherwise
  // INTERNAL.
  absl::Status LastError() const;

  sqlite3* database_;
  absl::flat_hash_map<std::string, sqlite3_stmt*> statements_;
};

}  // namespace natgrad::server
