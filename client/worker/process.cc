#include "client/worker/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/worker/pipes.h"

namespace natgrad::worker {
namespace {

using End = ProcessResult::End;

// Between SIGTERM and SIGKILL, for a simulator to return its licence or end its remote ranks.
constexpr absl::Duration kGrace = absl::Seconds(2);

// Leads the simulator's group and reads a pipe that only this process holds open, so it acts even
// when we are killed with SIGKILL. PR_SET_PDEATHSIG would miss the simulator's children.
constexpr char kGuardScript[] = R"(trap '' HUP INT TERM; read -r _; rm -rf -- "$1"; kill -KILL 0)";

// The system's words alone mislead: a script whose interpreter is missing is "no such file".
absl::Status StartError(const std::string& program, int error) {
  std::error_code ignored;
  const bool is_path = absl::StrContains(program, '/');
  const bool exists = is_path && std::filesystem::is_regular_file(program, ignored);
  std::string advice;
  if (error == ENOENT && !is_path) {
    advice = "\nIt is not on the PATH. For a program beside the job file, write ./" + program;
  } else if (error == ENOENT && exists) {
    advice = "\nThe file exists, so check its #! line, and that it has no Windows line ends.";
  } else if (error == EACCES && exists) {
    advice = "\nIt may need `chmod +x`.";
  } else if (error == ENOEXEC) {
    advice = "\nA script needs a first line such as #!/bin/sh";
  }
  const absl::Status status = SystemError("cannot start " + program, error);
  return {status.code(), absl::StrCat(status.message(), advice)};
}

struct SpawnOptions {
  std::filesystem::path folder = "/";
  // Zero: a new group.
  pid_t group = 0;
  // Added to our own.
  std::map<std::string, std::string> environment;
  // Standard input, output and error. Negative: /dev/null.
  std::array<int, 3> streams = {-1, -1, -1};
  bool shell_reads_plain_script = false;
};

std::vector<std::string> Environment(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!added.contains(std::string(*entry, strcspn(*entry, "=")))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : added) entries.push_back(absl::StrCat(name, "=", value));
  return entries;
}

// With a null pointer at the end.
std::vector<char*> Pointers(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

absl::StatusOr<pid_t> Spawn(std::vector<std::string> command, const SpawnOptions& options) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < options.streams.size(); ++stream) {
    if (options.streams[stream] < 0) {
      posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    } else {
      posix_spawn_file_actions_adddup2(&actions, options.streams[stream], stream);
    }
  }
  // An inherited socket or lock would keep the next server from starting.
  posix_spawn_file_actions_addclosefrom_np(&actions, options.streams.size());
  posix_spawn_file_actions_addchdir_np(&actions, options.folder.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  posix_spawnattr_setpgroup(&attributes, options.group);
  sigset_t every_signal;
  sigfillset(&every_signal);
  posix_spawnattr_setsigdefault(&attributes, &every_signal);

  std::vector<std::string> environment = Environment(options.environment);
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, command[0].c_str(), &actions, &attributes,
                                 Pointers(command).data(), Pointers(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOEXEC && options.shell_reads_plain_script) {
    command.insert(command.begin(), {"/bin/sh", "-c", R"("$0" "$@")"});
    return Spawn(std::move(command), options);
  }
  if (error != 0) return StartError(command[0], error);
  return pid;
}

int Reap(pid_t pid) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  return status;
}

}  // namespace

struct Process::State {
  Pipe lifeline;
  Feed input;
  Capture output;
  Capture errors;
  Event exited;
  pid_t guard = 0;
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
  const SpawnOptions options{
      .folder = scratch.path(),
      .group = state.guard,
      .environment = invocation.environment,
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

void Process::Send(const std::string& text) { state_->input.Add(text); }

void Process::CloseInput() { state_->input.Close(); }

End Process::Follow(absl::Duration timeout, const Event* stop, const Listener& listener) {
  const auto start = std::chrono::steady_clock::now();
  bool answered = false;
  const auto hear = [&](absl::string_view piece) {
    answered = answered || (listener && listener(piece));
  };
  while (true) {
    // Looked at first, so that the program's last words are read.
    const bool exited = state_->exited.is_set();
    state_->input.Write();
    state_->output.Read(hear);
    state_->errors.Read();
    if (answered) return End::kAnswered;
    if (exited) return End::kExited;
    if (stop != nullptr && stop->is_set()) return End::kStopped;
    const absl::Duration spent = absl::FromChrono(std::chrono::steady_clock::now() - start);
    if (spent >= timeout) return End::kTimedOut;
    std::array<pollfd, 5> watched = {{{state_->exited.descriptor(), POLLIN},
                                      {stop != nullptr ? stop->descriptor() : -1, POLLIN},
                                      {state_->output.descriptor(), POLLIN},
                                      {state_->errors.descriptor(), POLLIN},
                                      {state_->input.waiting(), POLLOUT}}};
    WaitForAny(watched, timeout - spent);
  }
}

ProcessResult Process::Finish(End end) {
  ProcessResult result{.end = end};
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
