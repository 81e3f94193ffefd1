// The worker's file operations: bounded reads, private and durable writes, and scratch folders.
#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include "absl/status/statusor.h"

namespace natgrad::worker {

// The last part of a stream or file, which may be all of it.
struct Tail {
  std::string text;
  // Whether the start was cut off to fit a size limit.
  bool cut = false;
  // What the file held before a simulation appended `text`. A table has its heading there.
  std::string earlier;
};

absl::StatusOr<Tail> ReadTail(const std::filesystem::path& path, size_t max_bytes);

// Reads a whole file. A file of more than `max_bytes` is an error.
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, size_t max_bytes);

absl::Status WriteFile(const std::filesystem::path& path, const std::string& text);

// Writes a file that only its owner may read. Any folders that are created for it are private too.
absl::Status WritePrivateFile(const std::filesystem::path& path, const std::string& text);

// Writes a private file that, after a crash of the machine, is whole or absent.
absl::Status WriteDurably(const std::filesystem::path& path, const std::string& text);

// Removes all permissions of the group and of others. A symbolic link, or a file of another owner,
// stays as it is.
void MakePrivate(const std::filesystem::path& path);

// Returns RESOURCE_EXHAUSTED if the disk of `folder`, or the user's quota on it, is full.
absl::Status RequireRoom(const std::filesystem::path& folder);

// Whether the path is relative, and names something below the folder that it starts from.
bool StaysInside(const std::filesystem::path& path);

// An error that reads "WHAT: " and the text for the errno `error`. Its code is RESOURCE_EXHAUSTED
// for a full disk, and FAILED_PRECONDITION otherwise.
absl::Status SystemError(const std::string& what, int error);

// A new private folder, removed with this object.
class ScratchFolder {
 public:
  // Creates the folder in `parent`, or in TMPDIR if `parent` is empty.
  static absl::StatusOr<ScratchFolder> Create(std::filesystem::path parent = {});
  // Stands for a folder that someone else has made, and will remove.
  static ScratchFolder Borrow(std::filesystem::path path) { return {std::move(path), false}; }

  ScratchFolder(ScratchFolder&& other) noexcept
      : path_(std::move(other.path_)), owned_(std::exchange(other.owned_, false)) {}
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

  // Moves the folder to `wanted` or, if that is taken, to WANTED-2 and so on. Returns the place.
  absl::StatusOr<std::filesystem::path> KeepAs(const std::filesystem::path& wanted) const;

 private:
  ScratchFolder(std::filesystem::path path, bool owned) : path_(std::move(path)), owned_(owned) {}

  std::filesystem::path path_;
  bool owned_;
};

}  // namespace natgrad::worker
