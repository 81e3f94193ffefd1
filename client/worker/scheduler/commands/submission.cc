#include "client/worker/scheduler/commands/submission.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "absl/strings/numbers.h"
#include "base/status_macros.h"
#include "client/worker/process/spawn.h"
#include "client/worker/scheduler/commands/short_command.h"

namespace natgrad::worker {
namespace {

// The command runs in the background, in a process group of its own, so that neither Ctrl-C nor a
// logout nor the controller's death reaches it. The file names are those of job_files.h.
constexpr char kSubmitScript[] = R"({ "$@" <job.sh; echo "$?" >submit.code; } &)";

// The command's end is looked for after a quarter of the time that it has taken so far.
constexpr absl::Duration kShortestSubmitPause = absl::Milliseconds(5);
constexpr absl::Duration kLongestSubmitPause = absl::Seconds(1);

// The command's standard output is locked. The lock ends with the last process that has it open.
bool IsSubmitting(const BatchJob& job) {
  const Descriptor output(open(job.file(job_files::kSubmitOutput).c_str(), O_RDWR | O_CLOEXEC));
  if (output.get() < 0) return false;
  if (flock(output.get(), LOCK_EX | LOCK_NB) != 0) return true;
  flock(output.get(), LOCK_UN);
  return false;
}

}  // namespace

bool MayBeSubmitted(const BatchJob& job) {
  return access(job.file(job_files::kSubmitOutput).c_str(), F_OK) == 0 || errno != ENOENT;
}

absl::StatusOr<pid_t> StartSubmission(const BatchJob& job, const Invocation& invocation) {
  const auto create = [&](const char* name) {
    return Descriptor(
        open(job.file(name).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
  };
  const Descriptor errors = create(job_files::kSubmitErrors);
  const Descriptor output = create(job_files::kSubmitOutput);
  absl::StatusOr<pid_t> shell;
  if (errors.get() < 0 || output.get() < 0 || flock(output.get(), LOCK_EX | LOCK_NB) != 0) {
    shell = SystemError("cannot write in " + job.folder().string(), errno);
  } else {
    std::vector<std::string> words = {"/bin/sh", "-c", kSubmitScript, "natgrad-submit"};
    words.insert(words.end(), invocation.command.begin(), invocation.command.end());
    shell = Spawn(std::move(words), {.folder = job.folder(),
                                     .unset_variables = invocation.unset_variables,
                                     .streams = {-1, output.get(), errors.get()}});
  }
  if (shell.ok()) {
    Reap(*shell);
  } else {
    ForgetSubmission(job);
  }
  return shell;
}

absl::StatusOr<std::optional<int>> AwaitSubmission(const BatchJob& job, const Event& abort,
                                                   pid_t group) {
  const absl::Time start = SteadyNow();
  while (true) {
    // The lock comes first, since the code is written before the lock ends.
    const bool submitting = IsSubmitting(job);
    const std::string text = job.ReadLog(job_files::kSubmitCode);
    if (int code = 0; text.ends_with('\n') && absl::SimpleAtoi(text, &code)) return code;
    if (!submitting) return std::nullopt;
    const absl::Duration spent = SteadyNow() - start;
    if (spent > kSchedulerCommandTimeout) {
      if (group != 0) kill(-group, SIGKILL);
      return std::nullopt;
    }
    if (abort.Wait(std::clamp(spent / 4, kShortestSubmitPause, kLongestSubmitPause))) {
      return absl::CancelledError("interrupted");
    }
  }
}

void ForgetSubmission(const BatchJob& job) {
  for (const char* name :
       {job_files::kSubmitCode, job_files::kSubmitErrors, job_files::kSubmitOutput}) {
    unlink(job.file(name).c_str());
  }
}

}  // namespace natgrad::worker
