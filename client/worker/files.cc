#include "client/worker/files.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace natgrad::worker {

namespace fs = std::filesystem;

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

absl::Status SystemError(const std::string& what, int error) {
  return absl::FailedPreconditionError(
      absl::StrCat(what, ": ", std::generic_category().message(error)));
}

absl::StatusOr<ScratchFolder> ScratchFolder::Create() {
  std::error_code error;
  const fs::path parent = fs::temp_directory_path(error);
  if (error) return SystemError("cannot use TMPDIR", error.value());
  std::string path = fs::absolute(parent / "natgrad-trial-XXXXXX", error);
  if (mkdtemp(path.data()) == nullptr) {
    return SystemError("cannot make a folder in " + parent.string(), errno);
  }
  return ScratchFolder(path);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove_all(path_, ignored);
}

}  // namespace natgrad::worker
