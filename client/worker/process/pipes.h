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

// Keeps the end of what comes through a pipe.
class Capture {
 public:
  explicit Capture(Descriptor reader);

  int descriptor() const { return reader_.get(); }

  // Reads what is there, but no more than a pipe can hold, so that no writer can keep us here.
  void Read(const std::function<void(absl::string_view)>& on_piece = nullptr);
  // What has come since the last call.
  Tail Take();

 private:
  void Trim();

  Descriptor reader_;
  Tail tail_;
};

// Writes to a pipe as fast as the program reads. Holding the reading end too spares us SIGPIPE.
class Feed {
 public:
  explicit Feed(Pipe pipe);

  int reader() const { return pipe_.reader.get(); }
  // Negative while there is nothing to write.
  int waiting() const { return unsent_.empty() ? -1 : pipe_.writer.get(); }

  // Both take effect in Write.
  void Add(const std::string& text) { unsent_ += text; }
  void Close() { closing_ = true; }

  void Write();

 private:
  Pipe pipe_;
  std::string unsent_;
  bool closing_ = false;
};

}  // namespace natgrad::worker
