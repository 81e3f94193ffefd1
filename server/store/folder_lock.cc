#include "server/store/folder_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "absl/strings/str_cat.h"

namespace natgrad::server {

absl::StatusOr<std::unique_ptr<FolderLock>> FolderLock::Acquire(
    const std::filesystem::path& folder) {
  const std::string subject = absl::StrCat("the data folder ", folder.string());
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) return absl::ErrnoToStatus(error.value(), subject + " cannot be made");

  const int descriptor = open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) return absl::ErrnoToStatus(errno, subject + " cannot be written");
  std::unique_ptr<FolderLock> lock(new FolderLock(descriptor));
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno != EWOULDBLOCK) return absl::ErrnoToStatus(errno, subject + " cannot be locked");
  return absl::FailedPreconditionError(subject + " is in use by another natgrad");
}

FolderLock::~FolderLock() { close(descriptor_); }

}  // namespace natgrad::server
