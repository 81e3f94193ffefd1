#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/worker/process/event.h"
#include "client/worker/process/files.h"

namespace natgrad::worker {

// The longest time between the signals that a scheduler sends to a worker and to its simulators.
inline constexpr absl::Duration kSignalLag = absl::Milliseconds(500);

struct ProcessResult {
  enum class End : uint8_t { kExited, kSignalled, kTimedOut, kStopped, kAnswered };

  End end = End::kExited;
  // The exit code or the signal.
  int code = 0;
  // A signal that the program's whole group got from outside, whatever became of it. Zero: none.
  int group_signal = 0;
  Tail output;
  Tail errors;
};

struct Invocation {
  std::vector<std::string> command;
  // Added to the worker's own.
  std::map<std::string, std::string> environment;
  // Whether a script with no #! line is run by /bin/sh, as Dakota and NOMAD run their drivers.
  bool shell_reads_plain_script = false;
};

// A program in a process group of its own. The whole group is killed with this object, and also if
// this process dies, which removes the program's folder too.
class Process {
 public:
  // Gets standard output piece by piece, and says whether an answer is complete.
  using Listener = std::function<bool(absl::string_view)>;

  static absl::StatusOr<Process> Start(const Invocation& invocation, const ScratchFolder& scratch);

  Process(Process&& other) noexcept;
  ~Process();

  // Both take effect during Follow.
  void Send(const std::string& text);
  void CloseInput();

  // Whether the group has got a signal from outside.
  bool WasSignalled();

  // Passes input and output until the program exits or answers, the time is up or `stop` is set.
  ProcessResult::End Follow(absl::Duration timeout, const Event* stop,
                            const Listener& listener = nullptr);
  // Gives the output since the last call. Unless `end` is an answer, it ends the group, and the
  // object has no further use.
  ProcessResult Finish(ProcessResult::End end);

 private:
  struct State;

  explicit Process(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace natgrad::worker
