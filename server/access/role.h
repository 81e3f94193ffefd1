#pragma once

#include <cstdint>

namespace natgrad::server {

// Each may do all that those before it may.
enum class Role : uint8_t { kReader, kWorker, kAdmin };

inline constexpr const char* kRoleNames[] = {"reader", "worker", "admin"};

constexpr const char* NameOf(Role role) { return kRoleNames[static_cast<int>(role)]; }

}  // namespace natgrad::server
