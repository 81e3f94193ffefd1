#include "server/store/location.h"

#include "server/store/memory_store.h"
#include "server/store/postgres/postgres_store.h"
#include "server/store/sqlite_store.h"

namespace natgrad::server {

absl::StatusOr<std::unique_ptr<Store>> OpenStore(const StoreLocation& location) {
  if (location.postgres)
    return OpenPostgresStore({*location.postgres, location.postgres_connections});
  if (location.data) return OpenSqliteStore({.folder = *location.data});
  return NewMemoryStore();
}

absl::StatusOr<std::unique_ptr<StoreReader>> FreezeStore(const StoreLocation& location) {
  if (location.postgres) return FreezePostgresStore(*location.postgres);
  return FreezeSqliteStore(location.data.value());
}

}  // namespace natgrad::server
