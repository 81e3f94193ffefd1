#include "client/worker/scheduler/commands/submitter.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/worker/scheduler/commands/short_command.h"
#include "client/worker/scheduler/commands/submission.h"

namespace natgrad::worker {
namespace {

// How often a thread that waits for its turn looks whether it is to stop.
constexpr std::chrono::milliseconds kTurnPause(100);
// A scheduler that is slow to answer may still take a request after it has answered one poll.
constexpr int kPollsToRuleOut = 2;
// A refusal of unknown meaning is for good if it comes this often while no other job is out. Not
// tuned: more tries ride out a longer hiccup, and delay the message about a wrong queue.
constexpr int kMaxUnclearRefusals = 3;

// A shell exits with the first two if it cannot run a command. If that was killed, it exits with
// 128 plus the signal.
constexpr int kShellCannotRun = 126;
constexpr int kShellFoundNothing = 127;
constexpr int kShellHighestSignal = 128 + 64;

std::string RefusalText(const BatchJob& job, const Invocation& invocation,
                        std::optional<int> exit_code) {
  std::string message = MessageIn(job.ReadLog(job_files::kSubmitErrors));
  if (message.empty()) message = MessageIn(job.ReadLog(job_files::kSubmitOutput));
  const std::string what = !exit_code       ? "did not answer"
                           : exit_code == 0 ? "printed no id of a job"
                                            : absl::StrCat("exited with ", *exit_code);
  return absl::StrCat(invocation.command.front(), " ", what, message.empty() ? "" : ": ", message);
}

}  // namespace

Submitter::Submitter(const Backend& backend, Poller& poller, Notifier notify)
    : backend_(backend), poller_(poller), notify_(std::move(notify)) {}

absl::StatusOr<bool> Submitter::EnsureSubmitted(const BatchJob& job, const Values& values,
                                                const std::function<bool()>& is_wanted,
                                                const Event& abort) {
  if (MayBeSubmitted(job)) {
    NATGRAD_ASSIGN_OR_RETURN(const std::optional<int> exit_code, AwaitSubmission(job, abort));
    if (HasId(job, exit_code)) return true;
    // Even a refusal for good is tried again, since the job file may have been corrected.
    NATGRAD_ASSIGN_OR_RETURN(const bool exists, ExistsAnyway(job, Refusal::kTemporary, abort));
    if (exists) return true;
    ForgetSubmission(job);
  }
  std::unique_lock turn(turn_, std::defer_lock);
  while (!turn.try_lock_for(kTurnPause)) {
    if (abort.is_set()) return absl::CancelledError("interrupted");
  }
  NATGRAD_RETURN_IF_ERROR(refusal_);
  NATGRAD_RETURN_IF_ERROR(RequirePollCommand(abort));
  return SubmitUntilAccepted(job, values, is_wanted, abort);
}

absl::StatusOr<bool> Submitter::SubmitUntilAccepted(const BatchJob& job, const Values& values,
                                                    const std::function<bool()>& is_wanted,
                                                    const Event& abort) {
  const Invocation invocation = backend_.SubmitCommand(job, values);
  int unclear_refusals = 0;
  for (int refusals = 0; !abort.is_set(); ++refusals) {
    // An earlier submission that was ruled out has shown up after all.
    if (job.Look().start) return true;
    if (!is_wanted()) return false;
    NATGRAD_ASSIGN_OR_RETURN(const pid_t group, StartSubmission(job, invocation));
    NATGRAD_ASSIGN_OR_RETURN(const auto exit_code, AwaitSubmission(job, abort, group));
    if (HasId(job, exit_code)) return true;

    Refusal refusal = JudgeRefusal(job, exit_code);
    if (refusal == Refusal::kUnclear && poller_.subscribers() == 0 &&
        ++unclear_refusals == kMaxUnclearRefusals) {
      refusal = Refusal::kPermanent;
    }
    const std::string text = RefusalText(job, invocation, exit_code);
    if (refusal != Refusal::kPermanent && !std::exchange(told_of_wait_, true)) {
      notify_("jobs wait until the scheduler takes them: " + text);
    }
    NATGRAD_ASSIGN_OR_RETURN(const bool exists, ExistsAnyway(job, refusal, abort));
    if (exists) return true;
    ForgetSubmission(job);
    if (refusal == Refusal::kPermanent) {
      refusal_ = absl::FailedPreconditionError(absl::StrCat(
          "the scheduler refuses the job: ", text,
          "\nNo evaluation was spent. Correct [scheduler], and run the same command."));
      return refusal_;
    }
    abort.Wait(SchedulerBackOff(poller_.interval(), refusals));
  }
  return absl::CancelledError("interrupted");
}

// Without a poll no job could be followed, so none is submitted.
absl::Status Submitter::RequirePollCommand(const Event& abort) {
  if (poller_.has_polled()) return absl::OkStatus();
  NATGRAD_ASSIGN_OR_RETURN(const auto listing, Poller::Subscriber(poller_).AwaitNext(abort));
  if (listing->status.ok() || absl::IsUnavailable(listing->status)) return absl::OkStatus();
  refusal_ = absl::FailedPreconditionError(
      "a job file with [scheduler] must run where the scheduler's commands do, as on a login node");
  return refusal_;
}

bool Submitter::HasId(const BatchJob& job, std::optional<int> exit_code) const {
  return exit_code == 0 && !backend_.IdIn(job.ReadLog(job_files::kSubmitOutput)).empty();
}

Refusal Submitter::JudgeRefusal(const BatchJob& job, std::optional<int> exit_code) const {
  if (exit_code == 0 || exit_code == kShellCannotRun || exit_code == kShellFoundNothing) {
    return Refusal::kPermanent;
  }
  if (!exit_code) return Refusal::kTemporary;
  if (*exit_code > kShellFoundNothing && *exit_code <= kShellHighestSignal)
    return Refusal::kUnclear;
  return backend_.JudgeRefusal(*exit_code, job.ReadLog(job_files::kSubmitErrors));
}

absl::StatusOr<bool> Submitter::ExistsAnyway(const BatchJob& job, Refusal refusal,
                                             const Event& abort) {
  const std::string id = backend_.IdIn(job.ReadLog(job_files::kSubmitOutput));
  const std::string name = job.name();
  // Slurm lists some jobs that it has refused as failed. One that did run has made its claim.
  const auto is_job = [&](const ListedJob& listed) {
    return listed.state != ListedJob::State::kEnded && backend_.IsSameJob(listed, name, id);
  };
  Poller::Subscriber subscriber(poller_);
  for (int absences = 0; absences < kPollsToRuleOut;) {
    NATGRAD_ASSIGN_OR_RETURN(const auto listing, subscriber.AwaitNext(abort));
    // The poll comes first: a job that has left the listing has made its claim by then.
    if (std::ranges::any_of(listing->jobs, is_job) || job.Look().start) return true;
    if (refusal == Refusal::kPermanent) break;
    if (listing->status.ok()) ++absences;
  }
  return false;
}

}  // namespace natgrad::worker
