// The values, rows and statements that the SQLite and PostgreSQL stores have in common. A
// statement's arguments are written $1, $2, ..., and must first appear in that order.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "absl/status/status.h"

namespace natgrad::server {

struct Blob {
  std::string_view bytes;
};

using SqlValue = std::variant<std::nullptr_t, int64_t, double, std::string_view, Blob>;

template <typename T>
SqlValue OrNull(const std::optional<T>& value) {
  return value ? SqlValue(*value) : SqlValue(nullptr);
}

// The current row of a query. Every integer column has 64 bits.
class SqlRow {
 public:
  virtual ~SqlRow() = default;

  virtual bool IsNull(int column) const = 0;
  virtual int64_t Integer(int column) const = 0;
  virtual double Real(int column) const = 0;
  virtual std::string Bytes(int column) const = 0;
};

// Called for each row of a result. Returns whether to go on to the next row.
using RowVisitor = std::function<bool(const SqlRow&)>;

// Runs statements that return no rows.
class SqlWriter {
 public:
  virtual ~SqlWriter() = default;

  virtual absl::Status Run(std::string_view sql, std::initializer_list<SqlValue> arguments) = 0;

  // Replaces a session's snapshot, which is the one value that can have hundreds of megabytes.
  virtual absl::Status PutSnapshot(int64_t session, Blob snapshot) {
    return Run(
        "INSERT INTO snapshots VALUES ($1, $2) ON CONFLICT (session) DO UPDATE SET body = $2",
        {session, snapshot});
  }
};

}  // namespace natgrad::server
