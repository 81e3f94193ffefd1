#pragma once

#include <cstdint>

namespace natgrad::server {

// What a token allows. Each role may do everything that the roles before it may.
enum class Role : uint8_t { kReader, kWorker, kAdmin };

inline constexpr const char* kRoleNames[] = {"reader", "worker", "admin"};

constexpr const char* NameOf(Role role) { return kRoleNames[static_cast<int>(role)]; }

}  // namespace natgrad::server
