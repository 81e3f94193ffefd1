// The store of a server that has neither a data folder nor a database.
#pragma once

#include <memory>

#include "server/store/store.h"

namespace natgrad::server {

// Returns a store that keeps everything in memory, and loses it at exit. One mutex serializes its
// reads and writes.
std::unique_ptr<Store> NewMemoryStore();

}  // namespace natgrad::server
