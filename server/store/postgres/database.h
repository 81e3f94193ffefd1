// The state of the database as one server knows it.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "server/store/postgres/connection.h"

namespace natgrad::server {

// Shared by a store's connection pools and its probe, so that a fault which one of them meets is
// known to the others.
struct PostgresDatabase {
  const std::string url;
  // Incremented when another host may have become the primary. A connection that was opened in an
  // earlier generation is not used again.
  std::atomic<int64_t> generation = 0;
  // Set when a statement finds the disk full, and cleared when the probe finds room.
  std::atomic<bool> disk_was_full = false;
};

}  // namespace natgrad::server
