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

// A store that several servers may share. It outlasts an outage of the database, during which its
// calls are UNAVAILABLE. Its own Write and Await are for filling it; sessions write through a
// SessionTransaction.
absl::StatusOr<std::unique_ptr<Store>> OpenPostgresStore(const PostgresOptions& options);

// Only reads, so a standby will do.
absl::StatusOr<std::unique_ptr<StoreReader>> FreezePostgresStore(
    const std::string& url, PostgresHost host = PostgresHost::kAny);

}  // namespace natgrad::server
