#include "server/store/folder_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/store/file_system.h"

namespace natgrad::server {
namespace {

constexpr char kFolderInUsePayload[] = "natgrad/folder-in-use";

std::string NameOfFolder(const std::filesystem::path& folder) {
  return absl::StrCat("the data folder ", folder.string());
}

// Creates `folder` with access for its owner only. Missing parents get the usual permissions.
absl::Status MakePrivateFolder(const std::filesystem::path& folder) {
  std::error_code error;
  if (std::filesystem::create_directories(folder, error)) chmod(folder.c_str(), S_IRWXU);
  if (!error) return absl::OkStatus();
  return absl::ErrnoToStatus(error.value(), NameOfFolder(folder) + " cannot be made");
}

// Identifies a machine by its host name and its kernel's boot id. Either match is enough:
// containers on one machine differ in name but share the kernel and its locks, and a machine that
// has restarted has a new boot id but keeps its name.
struct Machine {
  static Machine This() {
    utsname system{};
    uname(&system);
    Machine machine{.name = system.nodename};
    std::ifstream("/proc/sys/kernel/random/boot_id") >> machine.kernel;
    return machine;
  }

  bool IsSameAs(const Machine& other) const {
    return name == other.name || (!kernel.empty() && kernel == other.kernel);
  }

  std::string name;
  std::string kernel;
};

}  // namespace

absl::StatusOr<std::unique_ptr<FolderLock>> FolderLock::Acquire(
    const std::filesystem::path& folder) {
  const std::string subject = NameOfFolder(folder);
  NATGRAD_RETURN_IF_ERROR(MakePrivateFolder(folder));
  const int descriptor = open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (descriptor < 0) return absl::ErrnoToStatus(errno, subject + " cannot be written");
  std::unique_ptr<FolderLock> lock(new FolderLock(descriptor));
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK) {
      absl::Status in_use =
          absl::FailedPreconditionError(subject + " is in use by another natgrad");
      in_use.SetPayload(kFolderInUsePayload, absl::Cord());
      return in_use;
    }
    return absl::FailedPreconditionError(
        absl::StrCat(subject, " cannot be locked (", std::generic_category().message(errno),
                     "); give --data a folder on another file system, such as a local disk"));
  }
  NATGRAD_ASSIGN_OR_RETURN(const Sharing sharing, SharingOf(folder));
  if (sharing == Sharing::kSharedWithoutLocks) {
    NATGRAD_RETURN_IF_ERROR(lock->ClaimForThisMachine(folder));
  }
  return lock;
}

absl::Status FolderLock::ClaimForThisMachine(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / "machine";
  const Machine here = Machine::This();
  // Creating a file exclusively is atomic on network file systems too.
  if (const int created = open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
      created >= 0) {
    close(created);
  } else if (errno != EEXIST) {
    return absl::ErrnoToStatus(errno, NameOfFolder(folder) + " cannot be written");
  } else {
    Machine holder;
    std::ifstream(file) >> holder.name >> holder.kernel;
    if (!here.IsSameAs(holder)) {
      return absl::FailedPreconditionError(absl::StrCat(
          NameOfFolder(folder), " is in use by a natgrad on the machine \"", holder.name,
          "\". Reach that one with --server; or, if it has ended, delete ", file.string()));
    }
  }
  machine_file_ = file;
  if (std::ofstream(file) << here.name << '\n' << here.kernel << '\n' << std::flush)
    return absl::OkStatus();
  return absl::FailedPreconditionError(NameOfFolder(folder) + " cannot be written");
}

FolderLock::~FolderLock() {
  if (!machine_file_.empty()) unlink(machine_file_.c_str());
  close(descriptor_);
}

bool IsFolderInUse(const absl::Status& status) {
  return status.GetPayload(kFolderInUsePayload).has_value();
}

}  // namespace natgrad::server
