#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace natgrad::server {

class Store;
class StoreReader;

// With neither a folder nor a URL, all is kept in memory and lost at exit.
struct StoreLocation {
  // The folder of a SQLite store, made if missing.
  std::optional<std::filesystem::path> data;
  // Any connection string of libpq.
  std::optional<std::string> postgres;
  // The most that this server opens, apart from one for each backup in progress.
  int postgres_connections = 24;
};

absl::StatusOr<std::unique_ptr<Store>> OpenStore(const StoreLocation& location);

// As Store::Freeze, of a folder or a database that exists, whether or not a server is using it.
absl::StatusOr<std::unique_ptr<StoreReader>> FreezeStore(const StoreLocation& location);

}  // namespace natgrad::server
