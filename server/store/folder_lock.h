#pragma once

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"

namespace natgrad::server {

// Keeps other servers out of a data folder. The kernel lets go of it when the process dies.
class FolderLock {
 public:
  // Makes the folder if it is missing.
  static absl::StatusOr<std::unique_ptr<FolderLock>> Acquire(const std::filesystem::path& folder);

  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  explicit FolderLock(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
};

}  // namespace natgrad::server
