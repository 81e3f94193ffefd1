// The tables of the PostgreSQL store, and their migration between storage formats.
#pragma once

#include "absl/status/status.h"
#include "server/store/postgres/connection.h"

namespace natgrad::server {

// Makes the schema "natgrad" or brings it to this release's format, in one transaction. Replicas
// may call it at once. A newer format is refused and left untouched.
absl::Status MigratePostgresSchema(PostgresConnection& connection);

// Checks, without migrating, that the database holds a store that a backup can read: one of this
// release's format or an older one.
absl::Status RequireReadablePostgresSchema(PostgresConnection& connection);

}  // namespace natgrad::server
