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
};

absl::StatusOr<Tail> ReadTail(const std::filesystem::path& path, size_t max_bytes);

// Refuses a longer file.
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, size_t max_bytes);

absl::Status WriteFile(const std::filesystem::path& path, const std::string& text);

// "WHAT: " and the system's words for `error`.
absl::Status SystemError(const std::string& what, int error);

// A new private folder under TMPDIR, removed with this object.
class ScratchFolder {
 public:
  static absl::StatusOr<ScratchFolder> Create();

  ScratchFolder(ScratchFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  explicit ScratchFolder(std::filesystem::path path) : path_(std::move(path)) {}

  std::filesystem::path path_;
};

}  // namespace natgrad::worker
