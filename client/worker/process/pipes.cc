#include "client/worker/process/pipes.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace natgrad::worker {

absl::StatusOr<Pipe> MakePipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return SystemError("cannot make a pipe", errno);
  return Pipe{Descriptor(ends[0]), Descriptor(ends[1])};
}

Capture::Capture(Descriptor reader) : reader_(std::move(reader)) {
  fcntl(reader_.get(), F_SETFL, O_NONBLOCK);
}

void Capture::Read(const std::function<void(absl::string_view)>& on_piece) {
  std::array<char, 64 << 10> buffer;
  for (int reads = 0; reads < 16; ++reads) {
    const ssize_t size = read(reader_.get(), buffer.data(), buffer.size());
    if (size == 0) reader_ = Descriptor();
    if (size <= 0) return;
    tail_.text.append(buffer.data(), size);
    if (on_piece) on_piece({buffer.data(), static_cast<size_t>(size)});
    if (tail_.text.size() > 2 * kMaxOutputBytes) Trim();
  }
}

Tail Capture::Take() {
  Read();
  if (tail_.text.size() > kMaxOutputBytes) Trim();
  return std::exchange(tail_, {});
}

void Capture::Trim() {
  tail_.text.erase(0, tail_.text.size() - kMaxOutputBytes);
  tail_.cut = true;
}

Feed::Feed(Pipe pipe) : pipe_(std::move(pipe)) { fcntl(pipe_.writer.get(), F_SETFL, O_NONBLOCK); }

void Feed::Write() {
  if (!unsent_.empty()) {
    const ssize_t size = write(pipe_.writer.get(), unsent_.data(), unsent_.size());
    unsent_.erase(0, std::max<ssize_t>(size, 0));
  }
  if (closing_ && unsent_.empty()) pipe_.writer = Descriptor();
}

}  // namespace natgrad::worker
