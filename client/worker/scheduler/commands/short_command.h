// Runs a scheduler's command that may safely be killed and repeated, such as a poll.
#pragma once

#include <chrono>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/worker/process/process.h"

namespace natgrad::worker {

// How long any command of the scheduler may take. When the queue is full, sbatch itself keeps
// trying for two minutes.
inline constexpr absl::Duration kSchedulerCommandTimeout = absl::Minutes(3);

// A time that only serves to measure waits, and that no change of the system's clock moves.
inline absl::Time SteadyNow() {
  return absl::UnixEpoch() + absl::FromChrono(std::chrono::steady_clock::now().time_since_epoch());
}

// Returns all of the standard output. UNAVAILABLE: the command failed. CANCELLED: `abort` was set.
// Any other error: the command cannot be started.
absl::StatusOr<std::string> RunShortCommand(const Invocation& invocation, const Event& abort);

// The end of what a command printed, fit for a message.
std::string MessageIn(const std::string& printed);

}  // namespace natgrad::worker
