#pragma once

#include <google/protobuf/message_lite.h>

#include <fstream>
#include <functional>

#include "absl/status/statusor.h"

namespace natgrad::cli {

// An empty file under TMPDIR. It has no name, so it is gone however we end.
absl::StatusOr<std::fstream> OpenNamelessFile();

// Messages that wait on disk, so that their number costs no memory.
class Spool {
 public:
  static absl::StatusOr<Spool> Create();

  // Replay reports a failure to write.
  void Add(const google::protobuf::MessageLite& message);

  // Reads each into `message`, in order, and calls `visit`.
  absl::Status Replay(google::protobuf::MessageLite& message,
                      const std::function<absl::Status()>& visit);

 private:
  explicit Spool(std::fstream file) : file_(std::move(file)) {}

  std::fstream file_;
};

}  // namespace natgrad::cli
