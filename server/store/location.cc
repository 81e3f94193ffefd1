#include "server/store/location.h"

#include "server/store/postgres/postgres_store.h"
#include "server/store/sqlite_store.h"

namespace natgrad::server {

absl::StatusOr<std::unique_ptr<Store>> OpenStore(const StoreLocation& location) {
  if (!location.postgres) return OpenSqliteStore({.folder = location.data});
  return OpenPostgresStore({*location.postgres, location.postgres_connections});
}

}  // namespace natgrad::server
