#include "server/backup/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>

#include "base/status_macros.h"

namespace natgrad::backup {
namespace {

// Describes errno under the given code. absl::ErrnoToStatus could choose NOT_FOUND or UNAVAILABLE,
// which callers take to mean a missing session or an unreachable server.
absl::Status FileError(absl::StatusCode code, const std::string& what) {
  return {code, what + ": " + std::generic_category().message(errno)};
}

bool BeginsAsBackup(const std::filesystem::path& path) {
  std::string start(kMagic.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  return start == kMagic;
}

bool SyncFolderOf(const std::filesystem::path& file) {
  const int folder = open((file.parent_path() / ".").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  // Neither is a failure: a folder that is writable but not readable (EACCES), or a file system
  // that cannot sync folders (EINVAL).
  if (folder < 0) return errno == EACCES;
  const bool synced = fsync(folder) == 0 || errno == EINVAL;
  close(folder);
  return synced;
}

}  // namespace

absl::StatusOr<PartSource> OpenBackupFile(const std::filesystem::path& path) {
  const auto file = std::make_shared<std::ifstream>(path, std::ios::binary);
  if (!*file) {
    return FileError(absl::StatusCode::kInvalidArgument, path.string() + " cannot be read");
  }
  return [file, name = path.string()](const PartSink& sink) { return Decode(*file, name, sink); };
}

absl::StatusOr<Tally> TallyOf(const PartSource& source) {
  Tally tally;
  NATGRAD_RETURN_IF_ERROR(source([&tally](const Part& part) {
    tally.Add(part);
    return absl::OkStatus();
  }));
  return tally;
}

absl::StatusOr<std::unique_ptr<PendingFile>> PendingFile::Create(std::filesystem::path path,
                                                                 Replace replace) {
  std::unique_ptr<PendingFile> file(new PendingFile(std::move(path), replace));
  NATGRAD_RETURN_IF_ERROR(file->CheckDestination());
  file->temporary_ = file->path_.parent_path() / "natgrad-partial-XXXXXX";
  file->descriptor_ = mkostemp(file->temporary_.data(), O_CLOEXEC);
  if (file->descriptor_ < 0) return file->WriteError();
  return file;
}

PendingFile::~PendingFile() {
  if (descriptor_ < 0) return;
  close(descriptor_);
  unlink(temporary_.c_str());
}

absl::Status PendingFile::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return WriteError();
    if (written > 0) bytes.remove_prefix(written);
  }
  return absl::OkStatus();
}

absl::StatusOr<Tally> PendingFile::Publish() {
  if (fsync(descriptor_) != 0) return WriteError();
  NATGRAD_ASSIGN_OR_RETURN(const PartSource written, OpenBackupFile(temporary_));
  absl::StatusOr<Tally> tally = TallyOf(written);
  if (!tally.ok()) return absl::DataLossError(tally.status().message());
  NATGRAD_RETURN_IF_ERROR(CheckDestination());
  NATGRAD_RETURN_IF_ERROR(Rename());
  if (!SyncFolderOf(path_)) return WriteError();
  return tally;
}

absl::Status PendingFile::CheckDestination() const {
  std::error_code ignored;
  const std::filesystem::file_status found = std::filesystem::symlink_status(path_, ignored);
  if (!std::filesystem::exists(found)) return absl::OkStatus();
  if (!std::filesystem::is_regular_file(found) || !BeginsAsBackup(path_)) {
    return absl::AlreadyExistsError(path_.string() +
                                    " exists and is not a backup file; choose another name");
  }
  if (replace_ == Replace::kOlderBackup) return absl::OkStatus();
  return absl::AlreadyExistsError(path_.string() + " exists; --replace overwrites it");
}

absl::Status PendingFile::Rename() const {
  const unsigned flags = replace_ == Replace::kNothing ? RENAME_NOREPLACE : 0;
  // NFS does not support RENAME_NOREPLACE. A hard link also fails if the name exists.
  const bool renamed =
      renameat2(AT_FDCWD, temporary_.c_str(), AT_FDCWD, path_.c_str(), flags) == 0 ||
      (errno == EINVAL && link(temporary_.c_str(), path_.c_str()) == 0);
  return renamed ? absl::OkStatus() : WriteError();
}

absl::Status PendingFile::WriteError() const {
  return FileError(absl::StatusCode::kInternal, path_.string() + " cannot be written");
}

}  // namespace natgrad::backup
