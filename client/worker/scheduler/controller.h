// Ties the jobs in a session's work folder to the session's trials, across the deaths of workers.
// The protocol is described in docs/internals/schedulers.md.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "client/cpp/client.h"
#include "client/worker/function/guard.h"
#include "client/worker/scheduler/folder/work_folder.h"
#include "client/worker/scheduler/scheduler.h"
#include "client/worker/worker.h"

namespace natgrad::worker {

// The part of a worker that only a job with a scheduler has. PlacementFor, AwaitTurn, HasJob,
// FindFlaw and Release are for the slots' threads. The others are for before the slots start, or
// after their end.
class Controller {
 public:
  // Locks the work folder. The arguments must outlive the controller. FAILED_PRECONDITION: the
  // jobs there belong to another session of this name.
  static absl::StatusOr<std::unique_ptr<Controller>> Open(const client::Session& session,
                                                          const Simulator& simulator,
                                                          const WorkerOptions& options);

  Scheduler& scheduler() { return scheduler_; }
  // For the runner of one of the session's trials.
  JobPlacement PlacementFor(const Digests& digests);

  // Takes over from earlier controllers: renews the leases of the trials that have jobs, gives back
  // those that have none, and removes the jobs of trials that have a result.
  absl::Status Adopt(const Event& abort);
  // The trials of the jobs that were taken over, and the simulators that those jobs run.
  std::vector<v1::Trial> AdoptedTrials() const;
  std::vector<Digests> AdoptedDigests() const;

  // Discards the adopted jobs of a simulator that is not known to give the session's results.
  // INVALID_ARGUMENT: that would lose work which undoing the edit saves, so the user must choose.
  absl::Status DiscardUnchecked(FunctionGuard& guard, const Event& abort);
  // After the guard has refused an edit, discards the jobs that may have read the edited files.
  // Once the edit is undone, nothing would show that.
  absl::Status DiscardTainted(FunctionGuard& guard, const Event& abort);

  // The server may hand out a trial again whose job another slot still follows. This waits until no
  // slot does, and returns whether the trial still needs to be evaluated.
  absl::StatusOr<bool> AwaitTurn(const v1::Trial& trial, const Event& abort);
  bool HasJob(const v1::Trial& trial) const { return folder_->Find(KeyOf(trial)).has_value(); }
  // Why the result of the trial's job must not be used, although the guard admits it. That is so if
  // the job ran an edit that has been undone, or failed after its folders were moved.
  std::optional<std::string> FindFlaw(const v1::Trial& trial, const v1::Result& result,
                                      FunctionGuard& guard) const;
  // Removes or keeps the folder of a result that the server now has.
  void Release(const v1::Result& result);

  // Tells the user how many jobs are queued, and once that the session has stopped before its jobs.
  // One thread may call it at any time.
  void TellOfQueue();
  // Tells the user of the jobs that outlive this worker, if there are any.
  void TellOfJobsLeft() const;

 private:
  Controller(const client::Session& session, const Simulator& simulator,
             const WorkerOptions& options, std::unique_ptr<WorkFolder> folder);

  absl::Status GiveBackTrialsWithoutJobs();
  absl::Status RemoveJobsOfEndedTrials(const std::vector<v1::Trial>& ended, const Event& abort);
  // Discards the trials' jobs, and gives the trials back to the server.
  absl::Status Discard(const std::vector<v1::Trial>& trials, const std::string& reason,
                       const Event& abort);
  void KeepIfAsked(const BatchJob& job, int64_t trial_id, bool went_wrong) const;

  const client::Session& session_;
  const Simulator& simulator_;
  const WorkerOptions& options_;
  const std::unique_ptr<WorkFolder> folder_;
  Scheduler scheduler_;
  std::map<TrialKey, JobRecord> adopted_;
  bool told_of_stop_ = false;

  std::mutex mutex_;
  // The attempt under which a slot follows each trial. Guarded by mutex_.
  std::map<TrialKey, int> followed_;
};

}  // namespace natgrad::worker
