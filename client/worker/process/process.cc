#include "client/worker/process/process.h"

#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/worker/process/pipes.h"
#include "client/worker/process/signal_witness.h"
#include "client/worker/process/spawn.h"

namespace natgrad::worker {
namespace {

using End = ProcessResult::End;

// The time between SIGTERM and SIGKILL, for a simulator to return its licence or end its remote
// ranks. Not tuned: a longer time delays every timeout and abort.
constexpr absl::Duration kGrace = absl::Seconds(2);

// The guard is a shell that leads the simulator's process group. It waits for the end of a pipe
// (the lifeline) that only the worker holds open, and then removes the folder and kills the group.
// So it acts even when the worker gets SIGKILL. PR_SET_PDEATHSIG would miss the simulator's
// children.
constexpr char kGuardScript[] =
    R"(trap '' HUP INT QUIT USR1 USR2 TERM XCPU; read -r _; rm -rf -- "$1"; kill -KILL 0)";

// Whether the process has a handler for SIGTERM. This also works after it has exited, until it is
// reaped.
bool CatchesSigterm(pid_t pid) {
  std::ifstream status(absl::StrCat("/proc/", pid, "/status"));
  for (std::string word; status >> word;) {
    uint64_t caught = 0;
    if (word == "SigCgt:" && status >> std::hex >> caught)
      return (caught >> (SIGTERM - 1) & 1) != 0;
  }
  return false;
}

bool HasExited(pid_t pid) {
  siginfo_t info = {};
  return waitid(P_PID, pid, &info, WEXITED | WNOWAIT | WNOHANG) == 0 && info.si_pid == pid;
}

// How long to wait for a signal after a run. A scheduler signals the processes of a job one by one,
// so a simulator may exit before the SignalWitness gets its signal. The wait is a thousandth of the
// run, to keep its cost small, and 50 ms more after a program that can turn SIGTERM into a clean
// exit.
absl::Duration WaitForLateSignal(absl::Duration run, bool catches_sigterm) {
  return std::min(kSignalLag, run / 1000 + absl::Milliseconds(catches_sigterm ? 50 : 0));
}

}  // namespace

struct Process::State {
  Pipe lifeline;
  Feed input;
  Capture output;
  Capture errors;
  Event exited;
  pid_t guard = 0;
  std::unique_ptr<SignalWitness> witness;
  // When the last request was sent.
  std::chrono::steady_clock::time_point asked;
  // Zero once the program is reaped.
  pid_t pid = 0;
  std::jthread waiter;
};

Process::Process(std::unique_ptr<State> state) : state_(std::move(state)) {}
Process::Process(Process&& other) noexcept = default;

Process::~Process() {
  if (state_ == nullptr) return;
  if (state_->pid != 0) Finish(End::kStopped);
  kill(state_->guard, SIGKILL);
  Reap(state_->guard);
}

absl::StatusOr<Process> Process::Start(const Invocation& invocation, const ScratchFolder& scratch) {
  NATGRAD_ASSIGN_OR_RETURN(Pipe lifeline, MakePipe());
  NATGRAD_ASSIGN_OR_RETURN(Pipe input, MakePipe());
  NATGRAD_ASSIGN_OR_RETURN(Pipe output, MakePipe());
  NATGRAD_ASSIGN_OR_RETURN(Pipe errors, MakePipe());
  auto owned = std::make_unique<State>(State{std::move(lifeline), Feed(std::move(input)),
                                             Capture(std::move(output.reader)),
                                             Capture(std::move(errors.reader))});
  State& state = *owned;
  if (state.exited.descriptor() < 0) return SystemError("cannot watch a process", EMFILE);
  NATGRAD_ASSIGN_OR_RETURN(state.guard,
                           Spawn({"/bin/sh", "-c", kGuardScript, "natgrad-guard", scratch.path()},
                                 {.streams = {state.lifeline.reader.get(), -1, -1}}));
  state.lifeline.reader = Descriptor();
  Process process(std::move(owned));
  NATGRAD_ASSIGN_OR_RETURN(state.witness, SignalWitness::Start(state.guard));
  const SpawnOptions options{
      .folder = scratch.path(),
      .group = state.guard,
      .environment = invocation.environment,
      .unset_variables = invocation.unset_variables,
      .streams = {state.input.reader(), output.writer.get(), errors.writer.get()},
      .shell_reads_plain_script = invocation.shell_reads_plain_script};
  NATGRAD_ASSIGN_OR_RETURN(state.pid, Spawn(invocation.command, options));

  // The program stays a zombie until the last signal is sent, so its id cannot be reused.
  state.waiter = std::jthread([&state] {
    siginfo_t info;
    TEMP_FAILURE_RETRY(waitid(P_PID, state.pid, &info, WEXITED | WNOWAIT));
    state.exited.Set();
  });
  return process;
}

void Process::Send(const std::string& text) {
  state_->input.Add(text);
  state_->asked = std::chrono::steady_clock::now();
}

bool Process::WasSignalled() { return state_->witness->OutsideSignal() != 0; }

void Process::CloseInput() { state_->input.Close(); }

End Process::Follow(absl::Duration timeout, const Event* stop, const Listener& listener,
                    const Event* stop_early) {
  const auto start = std::chrono::steady_clock::now();
  bool answered = false;
  const auto hear = [&](absl::string_view piece) {
    answered = answered || (listener && listener(piece));
  };
  while (true) {
    // Checked before the pipes are read, so that no output from before the exit is missed.
    const bool exited = state_->exited.is_set();
    state_->input.Write();
    state_->output.Read(hear);
    state_->errors.Read();
    state_->witness->Read();
    if (answered) return End::kAnswered;
    if (exited) return End::kExited;
    if (stop != nullptr && stop->is_set()) return End::kStopped;
    if (stop_early != nullptr && stop_early->is_set()) return End::kStoppedEarly;
    const absl::Duration spent = absl::FromChrono(std::chrono::steady_clock::now() - start);
    if (spent >= timeout) return End::kTimedOut;
    std::array<pollfd, 7> watched = {
        {{state_->exited.descriptor(), POLLIN},
         {stop != nullptr ? stop->descriptor() : -1, POLLIN},
         {stop_early != nullptr ? stop_early->descriptor() : -1, POLLIN},
         {state_->output.descriptor(), POLLIN},
         {state_->errors.descriptor(), POLLIN},
         {state_->witness->descriptor(), POLLIN},
         {state_->input.waiting(), POLLOUT}}};
    WaitForAny(watched, timeout - spent);
  }
}

ProcessResult Process::Finish(End end) {
  if (end == End::kExited || end == End::kAnswered) {
    const absl::Duration run = absl::FromChrono(std::chrono::steady_clock::now() - state_->asked);
    WaitForAny({state_->witness->descriptor()},
               WaitForLateSignal(run, end == End::kExited && CatchesSigterm(state_->pid)));
  }
  ProcessResult result{.end = end, .group_signal = state_->witness->OutsideSignal()};
  // A program that has ended by itself, up to the moment of the signal, has a full result.
  if (end == End::kStoppedEarly && HasExited(state_->pid)) return Finish(End::kExited);
  if (end != End::kAnswered) {
    if (end != End::kExited) {
      kill(-state_->guard, SIGTERM);
      Follow(kGrace, nullptr);
    }
    kill(-state_->guard, SIGKILL);
    // A program such as `timeout` or `setsid` leaves for a group of its own.
    kill(-state_->pid, SIGKILL);
    kill(state_->pid, SIGKILL);
    state_->waiter.join();
    const int status = Reap(std::exchange(state_->pid, 0));
    if (end == End::kExited && WIFSIGNALED(status)) result.end = End::kSignalled;
    result.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
  }
  result.output = state_->output.Take();
  result.errors = state_->errors.Take();
  return result;
}

}  // namespace natgrad::worker
