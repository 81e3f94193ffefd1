// Runs a simulator's process, exchanges its input and output, and makes sure that it ends.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/worker/process/event.h"
#include "client/worker/process/files.h"

namespace natgrad::worker {

// The longest time that is allowed for between a scheduler's signal to a worker and its signal to
// the simulators. Not tuned: a longer time delays the report of each killed trial.
inline constexpr absl::Duration kSignalLag = absl::Milliseconds(500);

// How a run ended, and what it printed.
struct ProcessResult {
  enum class End : uint8_t {
    kExited,
    kSignalled,
    kTimedOut,
    // The worker ended the run, because it is stopping itself.
    kStopped,
    // The worker ended the run as hopeless, whatever the program then printed or returned.
    kStoppedEarly,
    // A persistent simulator answered, and runs on.
    kAnswered,
  };

  End end = End::kExited;
  // The exit code or the signal.
  int code = 0;
  // A signal that the program's whole group got from outside, even if the program caught it. Zero
  // if there was none.
  int group_signal = 0;
  Tail output;
  Tail errors;
};

// The command line and environment with which a simulator is started.
struct Invocation {
  std::vector<std::string> command;
  // Variables that are added to the worker's own environment.
  std::map<std::string, std::string> environment;
  // Variables that the program must not inherit.
  std::set<std::string> unset_variables = {};
  // Whether a script with no #! line is run by /bin/sh, as Dakota and NOMAD run their drivers.
  bool shell_reads_plain_script = false;
};

// A program in a process group of its own. The whole group is killed when this object is destroyed.
// If the worker dies, the group is killed too, and the program's folder is removed.
class Process {
 public:
  // Gets standard output piece by piece, and says whether an answer is complete.
  using Listener = std::function<bool(absl::string_view)>;

  static absl::StatusOr<Process> Start(const Invocation& invocation, const ScratchFolder& scratch);

  Process(Process&& other) noexcept;
  ~Process();

  // Send and CloseInput take effect during Follow.
  void Send(const std::string& text);
  void CloseInput();

  // Whether the group has got a signal from outside.
  bool WasSignalled();

  // Passes input and output until the program exits or answers, the time is up, or `stop` or
  // `stop_early` is set.
  ProcessResult::End Follow(absl::Duration timeout, const Event* stop,
                            const Listener& listener = nullptr, const Event* stop_early = nullptr);
  // Returns the output since the last call. Unless `end` is kAnswered, this kills the group, and
  // the object must not be used again.
  ProcessResult Finish(ProcessResult::End end);

 private:
  struct State;

  explicit Process(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace natgrad::worker
