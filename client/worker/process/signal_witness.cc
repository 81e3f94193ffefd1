#include "client/worker/process/signal_witness.h"

#include <fcntl.h>
#include <sys/signalfd.h>

#include <cerrno>

#include "base/status_macros.h"
#include "client/worker/process/event.h"
#include "client/worker/process/pipes.h"
#include "client/worker/process/spawn.h"

namespace natgrad::worker {
namespace {

// How long to wait for a report. Only a witness that has been suspended takes this long.
constexpr absl::Duration kLongestReportDelay = absl::Seconds(2);

// Linux delivers a real-time signal after the ordinary ones, so once the marker has been reported,
// so have all signals that were sent before it.
int MarkerSignal() { return SIGRTMIN; }

}  // namespace

absl::StatusOr<std::unique_ptr<SignalWitness>> SignalWitness::Start(pid_t group) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : kStopSignals) sigaddset(&signals, signal);
  sigaddset(&signals, MarkerSignal());
  // A signalfd gives the signals of whichever process reads it.
  const Descriptor source(signalfd(-1, &signals, SFD_CLOEXEC));
  if (source.get() < 0) return SystemError("cannot watch for signals", errno);
  NATGRAD_ASSIGN_OR_RETURN(Pipe reports, MakePipe());
  fcntl(reports.reader.get(), F_SETFL, O_NONBLOCK);
  const SpawnOptions options{.group = group,
                             .environment = {{"LC_ALL", "C"}},
                             .streams = {source.get(), reports.writer.get(), -1},
                             .blocked_signals = signals};
  NATGRAD_ASSIGN_OR_RETURN(const pid_t pid, Spawn({"/bin/cat"}, options));
  return std::make_unique<SignalWitness>(pid, group, std::move(reports.reader));
}

SignalWitness::~SignalWitness() {
  kill(pid_, SIGKILL);
  Reap(pid_);
}

void SignalWitness::Read() {
  signalfd_siginfo report = {};
  ssize_t size = 0;
  while ((size = read(reports_.get(), &report, sizeof report)) == sizeof report) {
    const auto signal = static_cast<int>(report.ssi_signo);
    const auto sender = static_cast<pid_t>(report.ssi_pid);
    if (signal == MarkerSignal()) {
      awaits_marker_ = false;
    } else if (outside_signal_ == 0 && sender != getpid() && getpgid(sender) != group_) {
      outside_signal_ = signal;
    }
  }
  // The witness is dead, and so is the simulator if the whole group was killed.
  if (size == 0) reports_ = Descriptor();
}

int SignalWitness::OutsideSignal() {
  awaits_marker_ = true;
  kill(pid_, MarkerSignal());
  while (awaits_marker_ && descriptor() >= 0 && WaitForAny({descriptor()}, kLongestReportDelay)) {
    Read();
  }
  return outside_signal_;
}

}  // namespace natgrad::worker
