// Ends jobs that nobody waits for.
#pragma once

#include <vector>

#include "client/worker/scheduler/scheduler.h"

namespace natgrad::worker {

// Cancels the jobs, waits until they are over, and leaves their folders. It is an error if the
// scheduler does not answer, or a job does not end within minutes.
absl::Status CancelJobs(Scheduler& scheduler, const std::vector<BatchJob>& jobs,
                        const Event& abort);

// The same, but no result of theirs will ever be used, even after an error. Removes their folders.
absl::Status DiscardJobs(Scheduler& scheduler, const std::vector<BatchJob>& jobs,
                         const Event& abort);

// Discards what dry runs, reruns and checks of an edited simulator left behind when they were
// killed. Returns the number of those jobs.
absl::StatusOr<int> DiscardAbandonedJobs(Scheduler& scheduler, const Event& abort);

struct CancelReport {
  int removed = 0;
  // The jobs that had finished, and whose folders stay for the next controller to read.
  int finished = 0;
};

// Cancels every job in the session's folder, without a server. ABORTED: a controller is running.
absl::StatusOr<CancelReport> CancelAllJobs(const SchedulerSettings& settings, bool keeps_finished,
                                           const Notifier& notify, const Event& abort);

}  // namespace natgrad::worker
