#include "client/worker/process/files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/worker/process/descriptor.h"

namespace natgrad::worker {

namespace fs = std::filesystem;

namespace {

// Creates `folder` and its parents for the owner alone. A failure shows when the folder is used.
void CreatePrivateFolders(const fs::path& folder) {
  fs::path partial;
  for (const fs::path& name : folder) mkdir((partial /= name).c_str(), S_IRWXU);
}

}  // namespace

absl::StatusOr<Tail> ReadTail(const fs::path& path, size_t max_bytes) {
  const std::string what = "cannot read " + path.string();
  std::error_code error;
  const size_t size = fs::file_size(path, error);
  if (error) return SystemError(what, error.value());
  Tail tail{.text = std::string(std::min(size, max_bytes), '\0'), .cut = size > max_bytes};
  std::ifstream file(path, std::ios::binary);
  file.seekg(size - tail.text.size()).read(tail.text.data(), tail.text.size());
  if (!file) return SystemError(what, errno);
  return tail;
}

absl::StatusOr<std::string> ReadFile(const fs::path& path, size_t max_bytes) {
  NATGRAD_ASSIGN_OR_RETURN(Tail tail, ReadTail(path, max_bytes));
  if (tail.cut) {
    return absl::InvalidArgumentError(
        absl::StrCat(path.string(), " is larger than the limit of ", max_bytes >> 20, " MiB"));
  }
  return std::move(tail.text);
}

absl::Status WriteFile(const fs::path& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  file << text;
  file.close();
  return file ? absl::OkStatus() : SystemError("cannot write " + path.string(), errno);
}

absl::Status WritePrivateFile(const fs::path& path, const std::string& text) {
  CreatePrivateFolders(path.parent_path());
  const Descriptor created(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  return WriteFile(path, text);
}

absl::Status WriteDurably(const fs::path& path, const std::string& text) {
  const auto sync = [](const fs::path& target) {
    return fsync(Descriptor(open(target.c_str(), O_RDONLY | O_CLOEXEC)).get()) == 0;
  };
  const fs::path draft = path.string() + ".part";
  absl::Status status = WritePrivateFile(draft, text);
  if (status.ok() &&
      (!sync(draft) || rename(draft.c_str(), path.c_str()) != 0 || !sync(path.parent_path()))) {
    status = SystemError("cannot write " + path.string(), errno);
  }
  if (!status.ok()) unlink(draft.c_str());
  return status;
}

void MakePrivate(const fs::path& path) {
  struct stat status = {};
  if (lstat(path.c_str(), &status) != 0 || S_ISLNK(status.st_mode) || status.st_uid != geteuid()) {
    return;
  }
  chmod(path.c_str(), status.st_mode & ~(S_IFMT | S_IRWXG | S_IRWXO));
}

absl::Status RequireRoom(const fs::path& folder) {
  // Only a write shows that a quota is used up. The probe is several blocks long, since a disk that
  // refused a simulator may still have a few.
  constexpr size_t kProbeBytes = 64 << 10;
  const fs::path probe = folder / ".natgrad-probe";
  const absl::Status written = WriteFile(probe, std::string(kProbeBytes, 'x'));
  unlink(probe.c_str());
  if (!absl::IsResourceExhausted(written)) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat("the disk of ", folder.string(), " is full"));
}

bool StaysInside(const fs::path& path) {
  const fs::path normal = path.lexically_normal();
  return path.is_relative() && !normal.empty() && normal != "." && *normal.begin() != "..";
}

absl::Status SystemError(const std::string& what, int error) {
  const bool full = error == ENOSPC || error == EDQUOT;
  return {full ? absl::StatusCode::kResourceExhausted : absl::StatusCode::kFailedPrecondition,
          absl::StrCat(what, ": ", std::generic_category().message(error))};
}

absl::StatusOr<ScratchFolder> ScratchFolder::Create(fs::path parent) {
  std::error_code error;
  if (parent.empty()) parent = fs::temp_directory_path(error);
  if (error) return SystemError("cannot use TMPDIR", error.value());
  std::string path = fs::absolute(parent / "natgrad-trial-XXXXXX", error);
  if (mkdtemp(path.data()) == nullptr) {
    return SystemError("cannot make a folder in " + parent.string(), errno);
  }
  return ScratchFolder(path, /*owned=*/true);
}

absl::StatusOr<fs::path> ScratchFolder::KeepAs(const fs::path& wanted) const {
  std::error_code error;
  CreatePrivateFolders(wanted.parent_path());
  fs::path place = wanted;
  for (int copy = 2; !error && !fs::create_directory(place, path_, error); ++copy) {
    place = absl::StrCat(wanted.string(), "-", copy);
  }
  if (!error) fs::rename(path_, place, error);
  if (error == std::errc::cross_device_link) {
    fs::copy(path_, place, fs::copy_options::recursive | fs::copy_options::copy_symlinks, error);
  }
  if (error) return SystemError("cannot keep a folder as " + wanted.string(), error.value());
  MakePrivate(place);
  return place;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (owned_) fs::remove_all(path_, ignored);
}

}  // namespace natgrad::worker
