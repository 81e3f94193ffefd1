// Tells whether a simulator was signalled from outside, as by a cluster's scheduler.
#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>
#include <memory>

#include "absl/status/statusor.h"
#include "client/worker/process/descriptor.h"

namespace natgrad::worker {

// The signals that schedulers, service managers and people send to end a job or to warn it of its
// end, as opposed to the signals of a crash.
inline constexpr std::array kStopSignals = {SIGHUP,  SIGINT,  SIGQUIT, SIGKILL,
                                            SIGUSR1, SIGUSR2, SIGTERM, SIGXCPU};

// Notices when a simulator's process group, or the cgroup around it, gets one of kStopSignals from
// outside. The exit code cannot show that, since a simulator may catch the signal and exit
// normally.
//
// The witness is a `cat` process in that group, which blocks the signals and copies its signalfd to
// the worker. A shell's trap would not do, because it does not name the sender: a script that
// cleans up with `kill 0` must not count as outside.
class SignalWitness {
 public:
  static absl::StatusOr<std::unique_ptr<SignalWitness>> Start(pid_t group);

  SignalWitness(pid_t pid, pid_t group, Descriptor reports)
      : pid_(pid), group_(group), reports_(std::move(reports)) {}
  SignalWitness(const SignalWitness&) = delete;
  SignalWitness& operator=(const SignalWitness&) = delete;
  ~SignalWitness();

  // Readable when there is a report. Call Read soon, while its sender can still be looked up.
  int descriptor() const { return reports_.get(); }
  void Read();

  // The first signal that has been sent from outside until now, or zero.
  int OutsideSignal();

 private:
  const pid_t pid_;
  const pid_t group_;
  Descriptor reports_;
  int outside_signal_ = 0;
  bool awaits_marker_ = false;
};

}  // namespace natgrad::worker
