// Temporary files, which let an import of any size run in little memory.
#pragma once

#include <google/protobuf/message_lite.h>

#include <fstream>
#include <functional>

#include "absl/status/statusor.h"

namespace natgrad::cli {

// Opens an empty file under TMPDIR. It has no name, so it vanishes however the process ends.
absl::StatusOr<std::fstream> OpenNamelessFile();

// A queue of protobuf messages in a temporary file.
class Spool {
 public:
  static absl::StatusOr<Spool> Create();

  // A failure to write is reported later, by Replay.
  void Add(const google::protobuf::MessageLite& message);

  // Reads each stored message into `message`, in order, and calls `visit` after each.
  absl::Status Replay(google::protobuf::MessageLite& message,
                      const std::function<absl::Status()>& visit);

 private:
  explicit Spool(std::fstream file) : file_(std::move(file)) {}

  std::fstream file_;
};

}  // namespace natgrad::cli
