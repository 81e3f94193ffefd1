// The store that keeps sessions in PostgreSQL.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/store/postgres/connect.h"
#include "server/store/store.h"

namespace natgrad::server {

struct PostgresOptions {
  std::string url;
  int connections = 0;
};

// Opens a store that several servers may share. During an outage of the database its calls return
// UNAVAILABLE, and afterwards it recovers. Sessions write through a SessionTransaction, since the
// store's own Write and Await lock no session.
absl::StatusOr<std::unique_ptr<Store>> OpenPostgresStore(const PostgresOptions& options);

// Returns a reader of the database as it is now. It never writes, so it can use a standby.
absl::StatusOr<std::unique_ptr<StoreReader>> FreezePostgresStore(
    const std::string& url, PostgresHost host = PostgresHost::kAny);

}  // namespace natgrad::server
