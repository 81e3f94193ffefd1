#include "server/access/secret_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "absl/cleanup/cleanup.h"

namespace natgrad::server {
namespace {

constexpr size_t kMaxSecretFileBytes = 4 << 20;

absl::Status FileFailure(const std::string& what) {
  return absl::InvalidArgumentError(what + ": " + std::generic_category().message(errno));
}

}  // namespace

absl::StatusOr<std::string> ReadSecretFile(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return FileFailure("cannot be read");
  const absl::Cleanup closer = [file] { close(file); };
  std::string text;
  std::array<char, 16'384> block{};
  while (text.size() <= kMaxSecretFileBytes) {
    const ssize_t size = read(file, block.data(), block.size());
    if (size < 0) return FileFailure("cannot be read");
    if (size == 0) return text;
    text.append(block.data(), size);
  }
  return absl::InvalidArgumentError("is over the limit of 4 MiB");
}

absl::StatusOr<bool> CreateSecretFile(const std::string& path, const std::string& text) {
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored)) return false;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  std::string draft = path + ".XXXXXX";
  const int file = mkostemp(draft.data(), O_CLOEXEC);
  if (file < 0) return FileFailure("cannot be made");
  const absl::Cleanup remover = [&] {
    close(file);
    unlink(draft.c_str());
  };
  if (write(file, text.data(), text.size()) != std::ssize(text) || fsync(file) != 0) {
    return FileFailure("cannot be written");
  }
  // Unlike rename, link does not replace a file that another replica has created meanwhile.
  if (link(draft.c_str(), path.c_str()) == 0) return true;
  if (errno == EEXIST) return false;
  return FileFailure("cannot be made");
}

}  // namespace natgrad::server
