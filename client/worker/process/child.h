// The system calls behind Spawn(). They stand in for posix_spawn(), which in glibc 2.28 can neither
// enter a folder nor close the inherited descriptors.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "client/worker/process/spawn.h"

namespace natgrad::worker {

// The arguments of execve(), prepared in advance because the child must not allocate.
struct ChildProgram {
  // The first of these that exists and may be executed is run.
  std::vector<std::string> files;
  // Both end with a null pointer.
  std::vector<char*> arguments;
  std::vector<char*> environment;
};

struct ChildStart {
  pid_t pid = 0;
  // The errno of a failed start, or zero. After a failure there is no child.
  int error = 0;
};

// Returns once the child runs the program, or has failed to.
ChildStart StartChild(const ChildProgram& program, const SpawnOptions& options);

}  // namespace natgrad::worker
