// Chooses among the memory, SQLite and PostgreSQL stores, and opens the chosen one.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace natgrad::server {

class Store;
class StoreReader;

// Where sessions are stored. With neither a folder nor a URL, they are kept in memory and lost at
// exit.
struct StoreLocation {
  // The folder of a SQLite store, made if missing.
  std::optional<std::filesystem::path> data;
  // Any connection string of libpq.
  std::optional<std::string> postgres;
  // The most connections that this server opens to PostgreSQL, not counting one for each backup in
  // progress.
  int postgres_connections = 24;
};

absl::StatusOr<std::unique_ptr<Store>> OpenStore(const StoreLocation& location);

// Returns a reader like that of Store::Freeze for an existing folder or database, whether or not a
// server is using it.
absl::StatusOr<std::unique_ptr<StoreReader>> FreezeStore(const StoreLocation& location);

}  // namespace natgrad::server
