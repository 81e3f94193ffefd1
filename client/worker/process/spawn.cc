#include "client/worker/process/spawn.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/worker/process/child.h"
#include "client/worker/process/files.h"
#include "client/worker/process/secrets.h"

namespace natgrad::worker {
namespace {

// The error for a program that cannot start, with advice. The system's text alone misleads: a
// script whose interpreter is missing is "no such file".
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

std::vector<std::string> Environment(const SpawnOptions& options) {
  const std::map<std::string, std::string>& added = options.environment;
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, strcspn(*entry, "="));
    if (added.contains(name) || options.unset_variables.contains(name)) continue;
    if (!IsSecretVariable(name)) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : added) entries.push_back(absl::StrCat(name, "=", value));
  return entries;
}

// Returns the words as execve() takes them, with a null pointer at the end.
std::vector<char*> Pointers(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

// The files that `program` may name, in the order of the PATH.
std::vector<std::string> FilesNamed(const std::string& program) {
  if (program.empty() || absl::StrContains(program, '/')) return {program};
  const char* path = std::getenv("PATH");
  std::vector<std::string> files = absl::StrSplit(path == nullptr ? "/bin:/usr/bin" : path, ':');
  for (std::string& file : files) absl::StrAppend(&file, file.empty() ? "" : "/", program);
  return files;
}

}  // namespace

absl::StatusOr<pid_t> Spawn(std::vector<std::string> command, const SpawnOptions& options) {
  std::vector<std::string> environment = Environment(options);
  const auto [pid, error] = StartChild({.files = FilesNamed(command[0]),
                                        .arguments = Pointers(command),
                                        .environment = Pointers(environment)},
                                       options);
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
