#pragma once

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"

namespace natgrad::server {

// Keeps other servers out of a data folder. The kernel lets go of it when the process dies.
//
// Where a lock may not reach other machines, a file names the machine that has the folder. After a
// crash that machine can take the folder again, and others once the user has deleted the file.
class FolderLock {
 public:
  // Makes the folder, for its owner alone, if it is missing.
  static absl::StatusOr<std::unique_ptr<FolderLock>> Acquire(const std::filesystem::path& folder);

  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  explicit FolderLock(int descriptor) : descriptor_(descriptor) {}

  absl::Status ClaimForThisMachine(const std::filesystem::path& folder);

  int descriptor_;
  std::filesystem::path machine_file_;  // Empty unless this lock has claimed one.
};

// Whether `status` is the error of FolderLock::Acquire for a folder that another process holds.
bool IsFolderInUse(const absl::Status& status);

}  // namespace natgrad::server
