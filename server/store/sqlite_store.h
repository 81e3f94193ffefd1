// The store that keeps sessions in a SQLite database in a data folder.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/store/store.h"

namespace natgrad::server {

inline constexpr char kDatabaseFileName[] = "natgrad.db";

struct SqliteOptions {
  std::filesystem::path folder;
  // A registered SQLite VFS, for injecting faults. Empty: the operating system's.
  std::string vfs = {};
};

// Locks the folder and opens its database, creating or migrating it as needed.
absl::StatusOr<std::unique_ptr<Store>> OpenSqliteStore(const SqliteOptions& options);

// Whether a folder may be read while a server is using it. On a network file system that is always
// refused.
enum class OtherServer : uint8_t { kAllow, kRefuse };

// Returns a reader of the folder's database as it is now. It neither changes nor migrates the
// database.
absl::StatusOr<std::unique_ptr<StoreReader>> FreezeSqliteStore(
    const std::filesystem::path& folder, OtherServer other_server = OtherServer::kAllow);

}  // namespace natgrad::server
