#include "client/worker/process/child.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstring>

namespace natgrad::worker {
namespace {

// Until it runs the program, the child shares the memory of a parent whose other threads go on. So
// the functions down to BecomeProgram() allocate nothing and take no lock. Those that return false
// leave errno set.

constexpr int kFirstOtherDescriptor = 3;

bool ConnectStreams(const std::array<int, 3>& sources) {
  for (int stream = 0; stream < sources.size(); ++stream) {
    const int source = sources[stream] < 0 ? open("/dev/null", O_RDWR) : sources[stream];
    // dup2() of a descriptor onto itself would leave it marked to be closed.
    if (source < 0 || dup2(source, stream) < 0 || fcntl(stream, F_SETFD, 0) < 0) return false;
  }
  return true;
}

// An inherited socket or lock would keep the next server from starting. The kernels of older
// clusters have no close_range().
bool CloseOtherDescriptorsOnExec() {
  const int folder = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return false;
  alignas(dirent64) std::array<char, 4096> entries;
  while (true) {
    const ssize_t size = syscall(SYS_getdents64, folder, entries.data(), entries.size());
    if (size <= 0) return size == 0;
    for (ssize_t offset = 0; offset < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + offset);
      const char* name = entry->d_name;
      int descriptor = 0;
      std::from_chars(name, name + std::strlen(name), descriptor);
      if (descriptor >= kFirstOtherDescriptor) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
      offset += entry->d_reclen;
    }
  }
}

// Returns only on failure, with its errno. execvp() would hand a file without #! to the shell.
int ExecuteFirstFile(const ChildProgram& program) {
  bool denied = false;
  for (const std::string& file : program.files) {
    execve(file.c_str(), program.arguments.data(), program.environment.data());
    denied |= errno == EACCES;
    // The last three come from a folder of the PATH whose file server is away.
    const bool look_further = errno == EACCES || errno == ENOENT || errno == ENOTDIR ||
                              errno == ESTALE || errno == ENODEV || errno == ETIMEDOUT;
    if (!look_further) return errno;
  }
  return denied ? EACCES : errno;
}

// Sets up the child and runs the program, or writes an errno to `report`. It must not be inlined,
// or it would write to the parent's stack frame.
[[noreturn, gnu::noinline]] void BecomeProgram(const ChildProgram& program,
                                               const SpawnOptions& options, int report) {
  if (report < kFirstOtherDescriptor)
    report = fcntl(report, F_DUPFD_CLOEXEC, kFirstOtherDescriptor);
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  const bool ready = setpgid(0, options.group) == 0 && ConnectStreams(options.streams) &&
                     CloseOtherDescriptorsOnExec() && chdir(options.folder.c_str()) == 0 &&
                     sigprocmask(SIG_SETMASK, &options.blocked_signals, nullptr) == 0;
  const int error = ready ? ExecuteFirstFile(program) : errno;
  [[maybe_unused]] const ssize_t written = write(report, &error, sizeof error);
  _exit(127);
}

// Uses vfork(), because fork() would copy the page tables of an embedded server, and run the
// libraries' fork handlers, for each trial.
[[gnu::noinline]] ChildStart ForkChild(const ChildProgram& program, const SpawnOptions& options,
                                       int report) {
  const pid_t pid = vfork();  // NOLINT(bugprone-unsafe-functions): child.h says why.
  if (pid == 0) BecomeProgram(program, options, report);
  return {.pid = pid, .error = pid < 0 ? errno : 0};
}

}  // namespace

ChildStart StartChild(const ChildProgram& program, const SpawnOptions& options) {
  std::array<int, 2> report = {};
  if (pipe2(report.data(), O_CLOEXEC) != 0) return {.error = errno};

  // None of the parent's handlers may run in the child.
  sigset_t every_signal;
  sigset_t blocked_before;
  sigfillset(&every_signal);
  pthread_sigmask(SIG_SETMASK, &every_signal, &blocked_before);
  ChildStart start = ForkChild(program, options, report[1]);
  pthread_sigmask(SIG_SETMASK, &blocked_before, nullptr);

  // A successful exec closes the child's end of the pipe with nothing written.
  close(report[1]);
  if (TEMP_FAILURE_RETRY(read(report[0], &start.error, sizeof start.error)) > 0) Reap(start.pid);
  close(report[0]);
  return start;
}

}  // namespace natgrad::worker
