// What a data folder's file system can be trusted with. On a cluster, other machines see it too.
#pragma once

#include <cstdint>
#include <filesystem>

#include "absl/status/statusor.h"

namespace natgrad::server {

enum class Sharing : uint8_t {
  kThisMachine,
  // Other machines may mount it, and a lock that one of them holds is seen by all.
  kSharedWithLocks,
  // Other machines may mount it, and a lock may hold on one machine only.
  kSharedWithoutLocks,
};

// The folder must exist. A kind of file system that is not known gets the least trust.
// `mount_table` has the form of fstab.
absl::StatusOr<Sharing> SharingOf(const std::filesystem::path& folder,
                                  const char* mount_table = "/proc/self/mounts");

}  // namespace natgrad::server
