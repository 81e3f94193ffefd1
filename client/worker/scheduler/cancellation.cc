#include "client/worker/scheduler/cancellation.h"

#include <algorithm>
#include <list>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/worker/scheduler/commands/short_command.h"
#include "client/worker/scheduler/commands/submission.h"
#include "client/worker/scheduler/folder/work_folder.h"
#include "client/worker/scheduler/tracker.h"

namespace natgrad::worker {
namespace {

// Neither is tuned. Someone waits for a cancellation, and can repeat it.
constexpr int kMaxFailedCancelPolls = 3;
constexpr absl::Duration kCancellationTimeout = absl::Minutes(5);

// Whether the folder holds a result or an early stop that a controller would report.
bool HasFinished(const JobSigns& signs) {
  if (signs.unwanted) return false;
  return signs.stopped_early ||
         (signs.end && (signs.end->timed_out || (signs.end->signal == 0 && signs.end->launched)));
}

}  // namespace

absl::Status CancelJobs(Scheduler& scheduler, const std::vector<BatchJob>& jobs,
                        const Event& abort) {
  // None may start in the place of one that is cancelled before it.
  for (const BatchJob& job : jobs) job.Revoke();
  std::list<Tracker> trackers;
  for (const BatchJob& job : jobs) {
    if (!MayBeSubmitted(job)) continue;
    NATGRAD_RETURN_IF_ERROR(AwaitSubmission(job, abort).status());
    trackers.emplace_back(scheduler, job, /*hurried=*/true);
  }
  const absl::Time deadline = SteadyNow() + kCancellationTimeout + scheduler.settings.latency;
  while (true) {
    for (Tracker& tracker : trackers) {
      tracker.Update(abort);
      if (!tracker.signs().end || tracker.is_queued_again()) tracker.Cancel(abort);
    }
    trackers.remove_if([](const Tracker& tracker) { return tracker.is_over(); });
    if (trackers.empty()) return absl::OkStatus();
    const Tracker& first = trackers.front();
    if (first.failed_polls() >= kMaxFailedCancelPolls || SteadyNow() > deadline) {
      return absl::FailedPreconditionError(absl::StrCat(
          "the scheduler has not confirmed the end of ", first.job().name(),
          trackers.size() > 1 ? absl::StrCat(" and ", trackers.size() - 1, " more") : "",
          ", so the folders stay; `natgrad cancel` tries again"));
    }
    if (abort.Wait(first.pause())) return absl::CancelledError("interrupted");
  }
}

absl::Status DiscardJobs(Scheduler& scheduler, const std::vector<BatchJob>& jobs,
                         const Event& abort) {
  for (const BatchJob& job : jobs) NATGRAD_RETURN_IF_ERROR(job.MarkUnwanted());
  NATGRAD_RETURN_IF_ERROR(CancelJobs(scheduler, jobs, abort));
  for (const BatchJob& job : jobs) job.Remove();
  return absl::OkStatus();
}

absl::StatusOr<int> DiscardAbandonedJobs(Scheduler& scheduler, const Event& abort) {
  const auto folders = WorkFolder::OpenAbandoned(scheduler.settings);
  std::vector<BatchJob> jobs;
  for (const auto& folder : folders) std::ranges::move(folder->AllJobs(), std::back_inserter(jobs));
  NATGRAD_RETURN_IF_ERROR(DiscardJobs(scheduler, jobs, abort));
  return static_cast<int>(jobs.size());
}

absl::StatusOr<CancelReport> CancelAllJobs(const SchedulerSettings& settings, bool keeps_finished,
                                           const Notifier& notify, const Event& abort) {
  NATGRAD_ASSIGN_OR_RETURN(const auto folder,
                           WorkFolder::OpenForSession(settings, /*session_uid=*/""));
  Scheduler scheduler(settings, notify);
  CancelReport report;
  std::vector<BatchJob> finished;
  std::vector<BatchJob> others;
  for (const BatchJob& job : folder->AllJobs()) {
    (keeps_finished && HasFinished(job.Look()) ? finished : others).push_back(job);
  }
  NATGRAD_RETURN_IF_ERROR(DiscardJobs(scheduler, others, abort));
  // A job that was being stopped early may still run.
  NATGRAD_RETURN_IF_ERROR(CancelJobs(scheduler, finished, abort));
  NATGRAD_ASSIGN_OR_RETURN(report.removed, DiscardAbandonedJobs(scheduler, abort));
  report.removed += static_cast<int>(others.size());
  report.finished = static_cast<int>(finished.size());
  return report;
}

}  // namespace natgrad::worker
