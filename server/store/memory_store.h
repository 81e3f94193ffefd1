#pragma once

#include <memory>

#include "server/store/store.h"

namespace natgrad::server {

// Keeps all in memory, and loses it at exit. Reads and writes take turns.
std::unique_ptr<Store> NewMemoryStore();

}  // namespace natgrad::server
