#include "client/worker/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "base/status_macros.h"

namespace natgrad::worker {
namespace {

using End = ProcessResult::End;

// Between SIGTERM and SIGKILL, for a simulator to return its licence or end its remote ranks.
constexpr absl::Duration kGrace = absl::Seconds(2);

// Leads the simulator's group and reads a pipe that only this process holds open, so it acts even
// when we are killed with SIGKILL. PR_SET_PDEATHSIG would miss the simulator's children.
constexpr char kGuardScript[] = R"(trap '' HUP INT TERM; read -r _; rm -rf -- "$1"; kill -KILL 0)";

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};

absl::StatusOr<Pipe> MakePipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return SystemError("cannot make a pipe", errno);
  return Pipe{Descriptor(ends[0]), Descriptor(ends[1])};
}

struct SpawnOptions {
  std::filesystem::path folder = "/";
  // Zero: a new group.
  pid_t group = 0;
  // Standard input, output and error. Negative: /dev/null.
  std::array<int, 3> streams = {-1, -1, -1};
};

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

  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  pid_t pid = 0;
  const int error =
      posix_spawnp(&pid, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return SystemError("cannot start " + command[0], error);
  return pid;
}

int Reap(pid_t pid) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  return status;
}

// Keeps the end of what comes through a pipe.
class Capture {
 public:
  explicit Capture(Descriptor reader) : reader_(std::move(reader)) {
    fcntl(reader_.get(), F_SETFL, O_NONBLOCK);
  }

  int descriptor() const { return reader_.get(); }

  // Reads what is there, but no more than a pipe can hold, so that no writer can keep us here.
  void Read() {
    std::array<char, 64 << 10> buffer;
    for (int reads = 0; reads < 16; ++reads) {
      const ssize_t size = read(reader_.get(), buffer.data(), buffer.size());
      if (size == 0) reader_ = Descriptor();
      if (size <= 0) return;
      tail_.text.append(buffer.data(), size);
      if (tail_.text.size() > 2 * kMaxOutputBytes) Trim();
    }
  }

  Tail Finish() {
    Read();
    if (tail_.text.size() > kMaxOutputBytes) Trim();
    return std::move(tail_);
  }

 private:
  void Trim() {
    tail_.text.erase(0, tail_.text.size() - kMaxOutputBytes);
    tail_.cut = true;
  }

  Descriptor reader_;
  Tail tail_;
};

struct Running {
  // Reads the output until the program exits, the time is up or `stop` is set.
  End Follow(absl::Duration timeout, const Event* stop) {
    const auto start = std::chrono::steady_clock::now();
    while (!exited.is_set()) {
      if (stop != nullptr && stop->is_set()) return End::kStopped;
      const absl::Duration spent = absl::FromChrono(std::chrono::steady_clock::now() - start);
      if (spent >= timeout) return End::kTimedOut;
      WaitForAny({exited.descriptor(), stop != nullptr ? stop->descriptor() : -1,
                  output.descriptor(), errors.descriptor()},
                 timeout - spent);
      output.Read();
      errors.Read();
    }
    return End::kExited;
  }

  Capture output;
  Capture errors;
  Event exited;
};

absl::StatusOr<ProcessResult> RunInGroup(const std::vector<std::string>& command,
                                         SpawnOptions options, absl::Duration timeout,
                                         const Event& stop) {
  NATGRAD_ASSIGN_OR_RETURN(Pipe output, MakePipe());
  NATGRAD_ASSIGN_OR_RETURN(Pipe errors, MakePipe());
  Running running{Capture(std::move(output.reader)), Capture(std::move(errors.reader))};
  if (running.exited.descriptor() < 0) return SystemError("cannot watch a process", EMFILE);
  options.streams = {-1, output.writer.get(), errors.writer.get()};
  NATGRAD_ASSIGN_OR_RETURN(const pid_t pid, Spawn(command, options));
  output.writer = Descriptor();
  errors.writer = Descriptor();

  // The program stays a zombie until the last signal is sent, so its id cannot be reused.
  std::jthread waiter([&] {
    siginfo_t info;
    TEMP_FAILURE_RETRY(waitid(P_PID, pid, &info, WEXITED | WNOWAIT));
    running.exited.Set();
  });
  End end = running.Follow(timeout, &stop);
  if (end != End::kExited) {
    kill(-options.group, SIGTERM);
    running.Follow(kGrace, nullptr);
  }
  kill(-options.group, SIGKILL);
  // A program such as `timeout` or `setsid` leaves for a group of its own.
  kill(-pid, SIGKILL);
  kill(pid, SIGKILL);
  waiter.join();

  const int status = Reap(pid);
  if (end == End::kExited && WIFSIGNALED(status)) end = End::kSignalled;
  return ProcessResult{.end = end,
                       .code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status),
                       .output = running.output.Finish(),
                       .errors = running.errors.Finish()};
}

}  // namespace

absl::StatusOr<ProcessResult> RunProcess(const std::vector<std::string>& command,
                                         const ScratchFolder& scratch, absl::Duration timeout,
                                         const Event& stop) {
  NATGRAD_ASSIGN_OR_RETURN(const Pipe lifeline, MakePipe());
  NATGRAD_ASSIGN_OR_RETURN(const pid_t guard,
                           Spawn({"/bin/sh", "-c", kGuardScript, "natgrad-guard", scratch.path()},
                                 {.streams = {lifeline.reader.get(), -1, -1}}));
  const absl::Cleanup end_guard = [guard] {
    kill(guard, SIGKILL);
    Reap(guard);
  };
  return RunInGroup(command, {.folder = scratch.path(), .group = guard}, timeout, stop);
}

}  // namespace natgrad::worker
