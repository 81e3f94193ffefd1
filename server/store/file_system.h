// Tells whether a data folder is on a network file system, and whether locks there reach other
// machines. SQLite and the folder's lock both depend on the answer.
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

// Returns how `folder`, which must exist, is shared. An unknown kind of file system counts as
// kSharedWithoutLocks. `mount_table` is a file in the format of fstab(5).
absl::StatusOr<Sharing> SharingOf(const std::filesystem::path& folder,
                                  const char* mount_table = "/proc/self/mounts");

}  // namespace natgrad::server
