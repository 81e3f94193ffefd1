#include "client/worker/progress/growing_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "absl/status/statusor.h"
#include "client/worker/process/descriptor.h"
#include "client/worker/process/files.h"

namespace natgrad::worker {
namespace {

// How much of each end is compared, to tell an append from a rewrite. It is more than the banner or
// the summary that all runs of a solver share, and costs one block's read.
constexpr size_t kRememberedEndBytes = 4 << 10;
constexpr size_t kFilePieceBytes = 256 << 10;

struct OpenedFile {
  Descriptor descriptor;
  off_t size = 0;

  // Returns fewer bytes at the end of the file, and none after an error.
  std::string Read(off_t offset, size_t count) const {
    std::string bytes(count, '\0');
    const ssize_t got = TEMP_FAILURE_RETRY(pread(descriptor.get(), bytes.data(), count, offset));
    bytes.resize(std::max<ssize_t>(got, 0));
    return bytes;
  }
};

absl::StatusOr<OpenedFile> OpenRegularFile(const std::filesystem::path& path) {
  // Without O_NONBLOCK, a named pipe would block the call.
  Descriptor descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status = {};
  if (descriptor.get() < 0 || fstat(descriptor.get(), &status) != 0) {
    return SystemError("cannot read it", errno);
  }
  if (!S_ISREG(status.st_mode)) return absl::FailedPreconditionError("it is not a regular file");
  return OpenedFile{std::move(descriptor), status.st_size};
}

}  // namespace

void GrowingFile::SkipEarlier(const EarlierFiles::Earlier& earlier, CurveReader& reader) {
  offset_ = static_cast<off_t>(earlier.size);
  head_ = earlier.beginning.substr(0, kRememberedEndBytes);
  tail_ =
      earlier.end.substr(earlier.end.size() - std::min(earlier.end.size(), kRememberedEndBytes));
  reader.ConsumeEarlier(earlier.beginning);
}

bool GrowingFile::ReadNew(CurveReader& reader, absl::FunctionRef<bool()> cancelled) {
  // NFS shows another machine's writes only to a reader that opens the file anew.
  const absl::StatusOr<OpenedFile> file = OpenRegularFile(path_);
  status_ = file.status();
  if (!file.ok()) return true;
  if (file->Read(0, head_.size()) != head_ ||
      file->Read(offset_ - std::ssize(tail_), tail_.size()) != tail_) {
    offset_ = 0;
    head_.clear();
    tail_.clear();
    reader.Rewind();
  }
  while (offset_ < file->size) {
    const std::string piece =
        file->Read(offset_, std::min<off_t>(file->size - offset_, kFilePieceBytes));
    if (piece.empty()) return false;
    offset_ += std::ssize(piece);
    head_.append(piece, 0, kRememberedEndBytes - head_.size());
    tail_ += piece;
    tail_.erase(0, tail_.size() - std::min(tail_.size(), kRememberedEndBytes));
    reader.Consume(piece);
    if (offset_ < file->size && cancelled()) return false;
  }
  return true;
}

}  // namespace natgrad::worker
