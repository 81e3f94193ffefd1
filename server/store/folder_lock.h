// The lock that gives one process at a time the use of a data folder.
#pragma once

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"

namespace natgrad::server {

// Keeps other servers out of a data folder. The kernel releases the lock when the process dies.
//
// On a file system whose locks may not reach other machines, a file also names the machine that
// holds the folder. After a crash, that machine can take the folder again at once, and other
// machines can once the user has deleted the file.
class FolderLock {
 public:
  // Takes the lock without waiting. A missing folder is created, with access for its owner only.
  static absl::StatusOr<std::unique_ptr<FolderLock>> Acquire(const std::filesystem::path& folder);

  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  explicit FolderLock(int descriptor) : descriptor_(descriptor) {}

  absl::Status ClaimForThisMachine(const std::filesystem::path& folder);

  int descriptor_;
  std::filesystem::path machine_file_;  // Empty unless this lock wrote the machine's name.
};

// Whether `status` is the error of FolderLock::Acquire for a folder that another process holds.
bool IsFolderInUse(const absl::Status& status);

}  // namespace natgrad::server
