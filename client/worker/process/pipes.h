// The pipes to and from a simulator. None ever blocks the worker.
#pragma once

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "client/worker/process/descriptor.h"
#include "client/worker/process/files.h"

namespace natgrad::worker {

// How much of the end of each stream or result file is read.
inline constexpr size_t kMaxOutputBytes = 8 << 20;

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};

absl::StatusOr<Pipe> MakePipe();

// Collects what comes through a pipe, and keeps the last kMaxOutputBytes of it.
class Capture {
 public:
  explicit Capture(Descriptor reader);

  int descriptor() const { return reader_.get(); }

  // Reads what is available, up to 1 MiB, so that a fast writer cannot keep the caller here.
  void Read(const std::function<void(absl::string_view)>& on_piece = nullptr);
  // Returns what has arrived since the last call.
  Tail Take();

 private:
  void Trim();

  Descriptor reader_;
  Tail tail_;
};

// Writes to a pipe as fast as the program reads. It keeps the reading end open too, so that a write
// never raises SIGPIPE.
class Feed {
 public:
  explicit Feed(Pipe pipe);

  int reader() const { return pipe_.reader.get(); }
  // The descriptor to poll for writing. Negative while there is nothing to write.
  int waiting() const { return unsent_.empty() ? -1 : pipe_.writer.get(); }

  // Add and Close take effect in the following calls of Write.
  void Add(const std::string& text) { unsent_ += text; }
  void Close() { closing_ = true; }

  // Writes as much as the pipe takes without blocking.
  void Write();

 private:
  Pipe pipe_;
  std::string unsent_;
  bool closing_ = false;
};

}  // namespace natgrad::worker
