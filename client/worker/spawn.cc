#include "client/worker/spawn.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/worker/files.h"
#include "client/worker/secrets.h"

namespace natgrad::worker {
namespace {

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

std::vector<std::string> Environment(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, strcspn(*entry, "="));
    if (!added.contains(name) && !IsSecretVariable(name)) entries.emplace_back(*entry);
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

}  // namespace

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
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &options.blocked_signals);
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

}  // namespace natgrad::worker
