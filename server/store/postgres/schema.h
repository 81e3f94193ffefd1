#pragma once

#include "absl/status/status.h"
#include "server/store/postgres/connection.h"

namespace natgrad::server {

// Makes the schema "natgrad" or brings it to this release's format, in one transaction. Replicas
// may call it at once. A newer format is refused and left untouched.
absl::Status MigratePostgresSchema(PostgresConnection& connection);

// For a backup, which reads only tables that every format so far has.
absl::Status RequireReadablePostgresSchema(PostgresConnection& connection);

}  // namespace natgrad::server
