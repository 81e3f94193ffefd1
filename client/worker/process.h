#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/worker/event.h"
#include "client/worker/files.h"

namespace natgrad::worker {

// How much of the end of each stream or result file is read.
inline constexpr size_t kMaxOutputBytes = 8 << 20;

struct ProcessResult {
  enum class End : uint8_t { kExited, kSignalled, kTimedOut, kStopped };

  End end = End::kExited;
  // The exit code or the signal.
  int code = 0;
  Tail output;
  Tail errors;
};

// Runs a program in `scratch` and in a process group of its own. The whole group is killed when the
// program ends, at the timeout, on `stop`, and if this process dies, which also removes `scratch`.
// An error means that the program could not be started.
absl::StatusOr<ProcessResult> RunProcess(const std::vector<std::string>& command,
                                         const ScratchFolder& scratch, absl::Duration timeout,
                                         const Event& stop);

}  // namespace natgrad::worker
