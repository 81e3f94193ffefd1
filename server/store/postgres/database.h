#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "server/store/postgres/connection.h"

namespace natgrad::server {

// What a store's pools and its probe share, so that trouble which one of them meets is known to
// all.
struct PostgresDatabase {
  const std::string url;
  // Raised when the primary may have changed. A connection that was opened under an earlier
  // generation is not used again.
  std::atomic<int64_t> generation = 0;
  // Set when a statement finds the disk full, and cleared when the probe finds room.
  std::atomic<bool> disk_was_full = false;
};

}  // namespace natgrad::server
