#pragma once

#include "absl/status/status.h"
#include "server/store/sqlite_connection.h"

namespace natgrad::server {

// Brings an empty or older database to the current schema. One that is newer, or belongs to
// another program, is refused untouched.
absl::Status MigrateSchema(SqliteConnection& connection);

}  // namespace natgrad::server
