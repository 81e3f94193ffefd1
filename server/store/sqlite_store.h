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

absl::StatusOr<std::unique_ptr<Store>> OpenSqliteStore(const SqliteOptions& options);

// Whether a server may be using a folder while it is read. On a network file system none may.
enum class OtherServer : uint8_t { kAllow, kRefuse };

// Changes no row.
absl::StatusOr<std::unique_ptr<StoreReader>> FreezeSqliteStore(
    const std::filesystem::path& folder, OtherServer other_server = OtherServer::kAllow);

}  // namespace natgrad::server
