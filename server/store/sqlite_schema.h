#pragma once

#include "absl/status/statusor.h"
#include "server/store/sqlite_connection.h"

namespace natgrad::server {

// Zero for an empty database. One that is newer, or belongs to another program, is an error.
absl::StatusOr<int64_t> ReadSchemaVersion(SqliteConnection& connection);

// Brings an empty or older database to the current schema, and leaves any other untouched.
absl::Status MigrateSchema(SqliteConnection& connection);

}  // namespace natgrad::server
