#pragma once

#include "absl/status/status.h"
#include "server/store/postgres/connection.h"

namespace natgrad::server {

// Makes the schema "natgrad" or brings it to this release's format, in one transaction. Replicas
// may call it at once. A newer format is refused and left untouched.
absl::Status MigratePostgresSchema(PostgresConnection& connection);

absl::Status RequireCurrentPostgresSchema(PostgresConnection& connection);

}  // namespace natgrad::server
