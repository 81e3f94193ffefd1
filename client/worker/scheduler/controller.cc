#include "client/worker/scheduler/controller.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "client/cpp/trial.h"
#include "client/worker/scheduler/cancellation.h"

namespace natgrad::worker {
namespace {

// How often a slot looks whether another still follows its trial.
constexpr absl::Duration kTurnCheckPause = absl::Milliseconds(100);

// An abandoned trial has none yet, and the server would still take it.
bool HasStoredResult(const v1::Trial& trial) {
  return trial.state() == v1::TRIAL_STATE_COMPLETED || trial.state() == v1::TRIAL_STATE_FAILED ||
         trial.state() == v1::TRIAL_STATE_RETRACTED;
}

// Whether the simulator is running, or has ended well.
bool MayHoldResult(const Simulator& simulator, const JobSigns& signs) {
  if (!signs.start || signs.unwanted) return false;
  return !signs.end || (signs.end->signal == 0 && IsSuccessCode(simulator, signs.end->code));
}

std::string JobCountText(size_t count) {
  return absl::StrCat(count, count == 1 ? " job" : " jobs");
}

// Whether a path that the job's script uses is gone.
bool WasMoved(const JobRecord& record) {
  std::error_code ignored;
  return !std::filesystem::exists(record.folder(), ignored) ||
         !std::filesystem::exists(record.job_file_folder(), ignored);
}

// A run that is resumed in the wrong directory, or with the wrong server, makes a new session. That
// would submit all of its jobs a second time.
absl::Status RefuseJobsOfAnotherSession(const WorkFolder& folder, const WorkerOptions& options) {
  if (!folder.jobs().empty()) return absl::OkStatus();
  for (const BatchJob& job : folder.foreign_jobs()) {
    const absl::StatusOr<JobRecord> record = job.ReadRecord();
    if (!record.ok()) continue;
    return absl::FailedPreconditionError(absl::StrCat(
        folder.path().string(), " has ", JobCountText(folder.foreign_jobs().size()),
        " of another session of this name, which ran in ", record->working_directory(),
        ".\nTo resume that session, run there, with the same --data or --server as then.\n",
        "To give up its jobs and their results, use `", options.cancel_command, " --all`."));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Controller>> Controller::Open(const client::Session& session,
                                                             const Simulator& simulator,
                                                             const WorkerOptions& options) {
  NATGRAD_ASSIGN_OR_RETURN(auto folder,
                           WorkFolder::OpenForSession(*simulator.scheduler, session.uid()));
  NATGRAD_RETURN_IF_ERROR(RefuseJobsOfAnotherSession(*folder, options));
  if (const size_t foreign = folder->foreign_jobs().size(); foreign > 0) {
    options.on_news(absl::StrCat("ignoring ", JobCountText(foreign), " in ",
                                 folder->path().string(),
                                 " that this session cannot use; after this run, `",
                                 options.cancel_command, " --all` removes what is left there"));
  }
  if (const size_t copied = folder->dropped_copies(); copied > 0) {
    options.on_news(absl::StrCat(folder->path().string(), " is a copy; leaving ",
                                 JobCountText(copied), " to its original"));
  }
  return std::unique_ptr<Controller>(
      new Controller(session, simulator, options, std::move(folder)));
}

Controller::Controller(const client::Session& session, const Simulator& simulator,
                       const WorkerOptions& options, std::unique_ptr<WorkFolder> folder)
    : session_(session),
      simulator_(simulator),
      options_(options),
      folder_(std::move(folder)),
      scheduler_(*simulator.scheduler, options.on_news) {}

JobPlacement Controller::PlacementFor(const Digests& digests) {
  return {.scheduler = &scheduler_,
          .work_folder = folder_.get(),
          .function = FunctionOf(digests),
          .is_wanted = [this] { return !session_.done(); }};
}

absl::Status Controller::Adopt(const Event& abort) {
  std::vector<v1::Trial> ended;
  for (const auto& [key, job] : folder_->jobs()) {
    NATGRAD_ASSIGN_OR_RETURN(JobRecord record, job.ReadRecord());
    // A session that was restored from a backup may lack the trial. Its result is then imported.
    const absl::StatusOr<v1::Trial> stored = session_.GetTrial(key.first);
    if (!absl::IsNotFound(stored.status())) NATGRAD_RETURN_IF_ERROR(stored.status());
    if (stored.ok() && KeyOf(*stored) == key && HasStoredResult(*stored)) {
      ended.push_back(*stored);
      continue;
    }
    if (WasMoved(record)) job.Revoke();
    record.clear_input_files();
    followed_[key] = record.trial().attempt();
    adopted_[key] = std::move(record);
  }
  NATGRAD_RETURN_IF_ERROR(session_.ResumeLeases(AdoptedTrials()));
  NATGRAD_RETURN_IF_ERROR(GiveBackTrialsWithoutJobs());
  if (!adopted_.empty()) scheduler_.notify("taking over " + JobCountText(adopted_.size()));

  // What cannot be cleaned up now is in nobody's way, and the next controller tries again.
  absl::Status cleaned = RemoveJobsOfEndedTrials(ended, abort);
  cleaned.Update(DiscardAbandonedJobs(scheduler_, abort).status());
  if (absl::IsCancelled(cleaned)) return cleaned;
  if (!cleaned.ok()) scheduler_.notify(std::string(cleaned.message()));
  return absl::OkStatus();
}

// A controller that died just after an ask holds trials that have no job. ReleaseLeases would count
// that against them, and would take the trials that have jobs too.
absl::Status Controller::GiveBackTrialsWithoutJobs() {
  const std::string predecessor = folder_->ReadWorkerName();
  std::vector<v1::Result> given_back;
  const auto visit = [&](const v1::Trial& trial) {
    const bool held = !trial.worker().empty() &&
                      (trial.worker() == options_.name || trial.worker() == predecessor);
    const auto followed = followed_.find(KeyOf(trial));
    if (held && (followed == followed_.end() || followed->second != trial.attempt())) {
      given_back.push_back(client::Interruption(trial, "its worker restarted"));
    }
    return absl::OkStatus();
  };
  NATGRAD_RETURN_IF_ERROR(session_.ForEachTrial(visit, "state = running"));
  if (!given_back.empty()) NATGRAD_RETURN_IF_ERROR(session_.Tell(given_back).status());
  return folder_->WriteWorkerName(options_.name);
}

absl::Status Controller::RemoveJobsOfEndedTrials(const std::vector<v1::Trial>& ended,
                                                 const Event& abort) {
  std::vector<BatchJob> jobs;
  jobs.reserve(ended.size());
  for (const v1::Trial& trial : ended) jobs.push_back(*folder_->Find(KeyOf(trial)));
  NATGRAD_RETURN_IF_ERROR(CancelJobs(scheduler_, jobs, abort));
  for (size_t i = 0; i < ended.size(); ++i) {
    KeepIfAsked(jobs[i], ended[i].id(), ended[i].state() == v1::TRIAL_STATE_FAILED);
    folder_->Remove(KeyOf(ended[i]));
  }
  return absl::OkStatus();
}

std::vector<v1::Trial> Controller::AdoptedTrials() const {
  std::vector<v1::Trial> trials;
  trials.reserve(adopted_.size());
  for (const auto& [key, record] : adopted_) trials.push_back(record.trial());
  return trials;
}

std::vector<Digests> Controller::AdoptedDigests() const {
  std::vector<Digests> digests;
  digests.reserve(adopted_.size());
  for (const auto& [key, record] : adopted_) digests.push_back(DigestsOf(record.function()));
  return digests;
}

absl::Status Controller::DiscardUnchecked(FunctionGuard& guard, const Event& abort) {
  const Digests now = guard.CurrentDigests();
  std::vector<v1::Trial> unchecked;
  for (const auto& [key, adopted] : adopted_) {
    const Digests digests = DigestsOf(adopted.function());
    const BatchJob job = *folder_->Find(key);
    if (!guard.Accepts(digests)) {
      if (!guard.CanCheckEdits() && MayHoldResult(simulator_, job.Look())) {
        return absl::InvalidArgumentError(absl::StrCat(
            "the simulator has changed (", absl::StrJoin(ChangedParts(digests, now), ", "),
            ") since its jobs were submitted, and the session has no value yet by which to check "
            "that.\nUndo the change to keep their results, or discard them with `",
            options_.cancel_command, " --all`."));
      }
      unchecked.push_back(adopted.trial());
    } else if (digests != now && guard.Accepts(now)) {
      // The session remembers only the newest version, so the next controller needs to be told.
      NATGRAD_ASSIGN_OR_RETURN(JobRecord record, job.ReadRecord());
      *record.mutable_function() = FunctionOf(now);
      NATGRAD_RETURN_IF_ERROR(job.WriteRecord(record));
    }
  }
  return Discard(unchecked, "the simulator was edited, and no stored result can vouch for the job",
                 abort);
}

absl::Status Controller::DiscardTainted(FunctionGuard& guard, const Event& abort) {
  std::vector<v1::Trial> tainted;
  for (const auto& [key, job] : folder_->jobs()) {
    NATGRAD_ASSIGN_OR_RETURN(const JobRecord record, job.ReadRecord());
    const std::optional<absl::Time> edit = guard.TimeOfEdit(DigestsOf(record.function()));
    const std::optional<ScriptEnd> end = job.Look().end;
    if (edit && !(end && end->time < *edit)) tainted.push_back(record.trial());
  }
  return Discard(tainted, "the job may have read the edited simulator", abort);
}

absl::Status Controller::Discard(const std::vector<v1::Trial>& trials, const std::string& reason,
                                 const Event& abort) {
  if (trials.empty()) return absl::OkStatus();
  scheduler_.notify(absl::StrCat("discarding ", JobCountText(trials.size()), ": ", reason));
  std::vector<BatchJob> jobs;
  jobs.reserve(trials.size());
  for (const v1::Trial& trial : trials) jobs.push_back(*folder_->Find(KeyOf(trial)));
  NATGRAD_RETURN_IF_ERROR(DiscardJobs(scheduler_, jobs, abort));
  for (const v1::Trial& trial : trials) {
    folder_->Remove(KeyOf(trial));
    adopted_.erase(KeyOf(trial));
    followed_.erase(KeyOf(trial));
    const absl::Status told = session_.Tell({client::Interruption(trial, reason)}).status();
    if (!client::UnknownTrialIndex(told)) NATGRAD_RETURN_IF_ERROR(told);
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> Controller::AwaitTurn(const v1::Trial& trial, const Event& abort) {
  const auto take_turn = [&] {
    const std::lock_guard lock(mutex_);
    return followed_.emplace(KeyOf(trial), trial.attempt()).second;
  };
  while (!take_turn()) {
    if (abort.Wait(kTurnCheckPause)) return false;
  }
  // The other slot may have told its result at any time since the ask.
  const absl::StatusOr<v1::Trial> stored = session_.GetTrial(trial.id());
  if (stored.ok() && !HasStoredResult(*stored)) return true;
  const std::lock_guard lock(mutex_);
  followed_.erase(KeyOf(trial));
  NATGRAD_RETURN_IF_ERROR(stored.status());
  return false;
}

std::optional<std::string> Controller::FindFlaw(const v1::Trial& trial, const v1::Result& result,
                                                FunctionGuard& guard) const {
  const std::optional<BatchJob> job = folder_->Find(KeyOf(trial));
  if (!job) return std::nullopt;
  for (const char* copies : {job_files::kEditsAtStart, job_files::kEditsAtEnd}) {
    std::error_code ignored;
    if (std::filesystem::exists(job->file(copies), ignored) &&
        !guard.AcceptsCopies(job->file(copies))) {
      return "its job ran an edit of the simulator that was never checked";
    }
  }
  if (!result.has_failure()) return std::nullopt;
  const absl::StatusOr<JobRecord> record = job->ReadRecord();
  if (record.ok() && WasMoved(*record)) return "its job failed after its folder was moved";
  return std::nullopt;
}

void Controller::Release(const v1::Result& result) {
  const TrialKey key(result.trial_id(), result.ticket());
  std::unique_lock lock(mutex_);
  const auto followed = followed_.find(key);
  if (followed == followed_.end() || followed->second != result.attempt()) return;
  lock.unlock();
  const std::optional<BatchJob> job = folder_->Find(key);
  if (job && (!result.has_interruption() || result.killed())) {
    KeepIfAsked(*job, result.trial_id(), result.has_failure() || result.killed());
  }
  folder_->Remove(key);
  lock.lock();
  followed_.erase(key);
}

void Controller::TellOfQueue() {
  options_.on_queue(scheduler_.queued);
  const int started = scheduler_.started;
  if (started == 0 || !session_.done() || std::exchange(told_of_stop_, true)) return;
  scheduler_.notify(absl::StrCat("the session has stopped; waiting for ", JobCountText(started),
                                 " that had started. To do without, press Ctrl-C and use `",
                                 options_.cancel_command, "`"));
}

void Controller::TellOfJobsLeft() const {
  const size_t left = folder_->jobs().size();
  if (left == 0) return;
  scheduler_.notify(absl::StrCat("leaving ", JobCountText(left),
                                 " with the scheduler, for the next run. To cancel, use `",
                                 options_.cancel_command, "`"));
}

void Controller::KeepIfAsked(const BatchJob& job, int64_t trial_id, bool went_wrong) const {
  if (simulator_.keep < (went_wrong ? Keep::kFailed : Keep::kAll) || !job.Look().start) return;
  const absl::Status kept = job.Keep(absl::StrCat(options_.evaluator.kept_prefix, trial_id));
  if (!kept.ok()) options_.evaluator.on_trouble(std::string(kept.message()));
}

}  // namespace natgrad::worker
