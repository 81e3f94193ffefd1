// The tables of the SQLite store, and their migration between storage formats.
#pragma once

#include "absl/status/statusor.h"
#include "server/store/sqlite_connection.h"

namespace natgrad::server {

// Returns the database's storage format, or zero if it is empty. A database of a newer format or of
// another program is an error.
absl::StatusOr<int64_t> ReadSchemaVersion(SqliteConnection& connection);

// Brings an empty or older database to the current schema, and leaves any other untouched.
absl::Status MigrateSchema(SqliteConnection& connection);

}  // namespace natgrad::server
