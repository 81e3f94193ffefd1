// Starts programs, with none of this process's descriptors, signal settings or credentials.
#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace natgrad::worker {

struct SpawnOptions {
  std::filesystem::path folder = "/";
  // The process group to join. Zero starts a new group.
  pid_t group = 0;
  // Variables that are added to this process's environment.
  std::map<std::string, std::string> environment;
  // Variables that the program must not inherit.
  std::set<std::string> unset_variables = {};
  // The descriptors for standard input, output and error. A negative one means /dev/null.
  std::array<int, 3> streams = {-1, -1, -1};
  sigset_t blocked_signals = {};
  // See Invocation.
  bool shell_reads_plain_script = false;
};

absl::StatusOr<pid_t> Spawn(std::vector<std::string> command, const SpawnOptions& options);

// Waits for a child's end, and returns its status as waitpid() gives it.
int Reap(pid_t pid);

}  // namespace natgrad::worker
