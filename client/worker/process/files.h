#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include "absl/status/statusor.h"

namespace natgrad::worker {

// The end of some output.
struct Tail {
  std::string text;
  // Whether anything came before `text`.
  bool cut = false;
  // What the file held before a simulation appended `text`. A table has its heading there.
  std::string earlier;
};

absl::StatusOr<Tail> ReadTail(const std::filesystem::path& path, size_t max_bytes);

// Refuses a longer file.
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, size_t max_bytes);

absl::Status WriteFile(const std::filesystem::path& path, const std::string& text);

// Only its owner may read the file. Folders that have to be made for it are private too.
absl::Status WritePrivateFile(const std::filesystem::path& path, const std::string& text);

// Writes a private file that, after a crash of the machine, is whole or absent.
absl::Status WriteDurably(const std::filesystem::path& path, const std::string& text);

// Takes away all access of the group and of others. A link, or what is not ours, stays as it is.
void MakePrivate(const std::filesystem::path& path);

// RESOURCE_EXHAUSTED if the disk of `folder`, or our quota on it, takes no more data.
absl::Status RequireRoom(const std::filesystem::path& folder);

// Whether the path is relative, and names something below the folder that it starts from.
bool StaysInside(const std::filesystem::path& path);

// "WHAT: " and the system's words for `error`. RESOURCE_EXHAUSTED stands for a full disk.
absl::Status SystemError(const std::string& what, int error);

// A new private folder, removed with this object.
class ScratchFolder {
 public:
  // An empty `parent` is TMPDIR.
  static absl::StatusOr<ScratchFolder> Create(std::filesystem::path parent = {});

  ScratchFolder(ScratchFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

  // Moves the folder to `wanted` or, if that is taken, to WANTED-2 and so on. Returns the place.
  absl::StatusOr<std::filesystem::path> KeepAs(const std::filesystem::path& wanted) const;

 private:
  explicit ScratchFolder(std::filesystem::path path) : path_(std::move(path)) {}

  std::filesystem::path path_;
};

}  // namespace natgrad::worker
