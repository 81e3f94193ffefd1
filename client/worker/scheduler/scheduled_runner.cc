#include "client/worker/scheduler/scheduled_runner.h"

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/worker/input/inputs.h"
#include "client/worker/scheduler/cancellation.h"
#include "client/worker/scheduler/commands/submission.h"
#include "client/worker/scheduler/folder/batch_script.h"
#include "client/worker/scheduler/folder/work_folder.h"
#include "client/worker/scheduler/job_outcome.h"

namespace natgrad::worker {
namespace {

// One node may lack a mount or a module, but so many jobs in a row show a mistake in the job file.
// Not tuned: each one costs a wait in the queue.
constexpr int kMaxFalseStarts = 3;

void SaveEarlierFiles(const EarlierFiles& earlier, JobRecord& record) {
  for (const auto& [path, file] : earlier.files()) {
    JobRecord::InputFile& saved = *record.add_input_files();
    saved.set_path(path.string());
    saved.set_write_time(file.write_time.time_since_epoch().count());
    saved.set_size(file.size);
    saved.set_end(file.end);
    saved.set_beginning(file.beginning);
  }
}

EarlierFiles LoadEarlierFiles(const JobRecord& record, const std::filesystem::path& folder) {
  using FileTime = std::filesystem::file_time_type;
  EarlierFiles::Files files;
  for (const JobRecord::InputFile& saved : record.input_files()) {
    files[saved.path()] = {FileTime(FileTime::duration(saved.write_time())), saved.size(),
                           saved.end(), saved.beginning()};
  }
  return {folder, std::move(files)};
}

// Counts a trial as queued or as started, for as long as this object lives.
class CountedTrial {
 public:
  // A null `scheduler` counts nothing.
  explicit CountedTrial(Scheduler* scheduler) : scheduler_(scheduler) { Add(1); }
  CountedTrial(const CountedTrial&) = delete;
  CountedTrial& operator=(const CountedTrial&) = delete;
  ~CountedTrial() { Add(-1); }

  bool has_started() const { return started_; }
  void NoteStart() {
    Add(-1);
    started_ = true;
    Add(1);
  }

 private:
  void Add(int change) const {
    if (scheduler_ != nullptr) (started_ ? scheduler_->started : scheduler_->queued) += change;
  }

  Scheduler* const scheduler_;
  bool started_ = false;
};

class ScheduledRunner : public Runner {
 public:
  ScheduledRunner(const Simulator& simulator, JobPlacement placement, Notifier notify)
      : simulator_(simulator),
        settings_(*simulator.scheduler),
        placement_(std::move(placement)),
        own_scheduler_(placement_.scheduler != nullptr
                           ? nullptr
                           : std::make_unique<Scheduler>(settings_, std::move(notify))),
        scheduler_(own_scheduler_ ? *own_scheduler_ : *placement_.scheduler),
        folder_(placement_.work_folder) {}

  ~ScheduledRunner() override {
    if (!is_for_session()) RemoveFinishedJob();
  }

  absl::StatusOr<Simulation> Run(const v1::Trial& trial, const Event& abort,
                                 Watch& watch) override {
    if (!is_for_session()) RemoveFinishedJob();
    finished_.reset();
    if (folder_ == nullptr) {
      NATGRAD_ASSIGN_OR_RETURN(temporary_folder_, WorkFolder::CreateTemporary(settings_));
      folder_ = temporary_folder_.get();
    }
    const TrialKey key = KeyOf(trial);
    const std::optional<BatchJob> found = folder_->Find(key);
    NATGRAD_ASSIGN_OR_RETURN(Simulation simulation, found ? Reload(trial, *found) : Prepare(trial));
    const BatchJob job = *folder_->Find(key);

    absl::Status status = SubmitAndFollow(trial, job, abort, watch, simulation);
    if (status.ok()) {
      finished_ = key;
      return simulation;
    }
    if (!MayBeSubmitted(job)) {
      folder_->Remove(key);
    } else if (!is_for_session() && folder_->Find(key)) {
      scheduler_.notify("cancelling " + job.name());
      const absl::Status discarded = DiscardJobs(scheduler_, {job}, Event());
      if (!discarded.ok()) scheduler_.notify(std::string(discarded.message()));
    }
    if (!absl::IsCancelled(status)) return status;
    simulation.process.end = ProcessResult::End::kStopped;
    return simulation;
  }

  void NoteRetry() override { RemoveFinishedJob(); }

 private:
  bool is_for_session() const { return placement_.work_folder != nullptr; }

  void RemoveFinishedJob() {
    if (finished_) folder_->Remove(*std::exchange(finished_, std::nullopt));
  }

  // Writes a new job's folder. The record comes last, and is the intent to submit the job.
  absl::StatusOr<Simulation> Prepare(const v1::Trial& trial) {
    NATGRAD_ASSIGN_OR_RETURN(
        const BatchJob job,
        BatchJob::Create(folder_->path(), settings_.session_folder_name, trial.id()));
    absl::Cleanup on_error = [&] { job.Remove(); };
    NATGRAD_ASSIGN_OR_RETURN(
        Simulation simulation,
        PrepareSimulation(simulator_, trial, ScratchFolder::Borrow(job.file(job_files::kWork))));
    NATGRAD_RETURN_IF_ERROR(WriteBatchScript(simulator_, simulation, job));
    JobRecord record;
    record.set_session_uid(folder_->session_uid());
    *record.mutable_trial() = trial;
    *record.mutable_function() = placement_.function;
    record.set_folder(job.folder().string());
    record.set_job_file_folder(settings_.job_folder.string());
    std::error_code ignored;
    record.set_working_directory(std::filesystem::current_path(ignored).string());
    SaveEarlierFiles(simulation.earlier_files, record);
    NATGRAD_RETURN_IF_ERROR(job.WriteRecord(record));
    std::move(on_error).Cancel();
    folder_->Add(KeyOf(trial), job);
    return simulation;
  }

  absl::StatusOr<Simulation> Reload(const v1::Trial& trial, const BatchJob& job) const {
    const std::filesystem::path work = job.file(job_files::kWork);
    NATGRAD_ASSIGN_OR_RETURN(const JobRecord record, job.ReadRecord());
    return Simulation{
        .folder = ScratchFolder::Borrow(work),
        .invocation = MakeInvocation(simulator_, PlaceholderValues(simulator_, trial)),
        .earlier_files = LoadEarlierFiles(record, work)};
  }

  // If this succeeds, the job is over.
  absl::Status SubmitAndFollow(const v1::Trial& trial, const BatchJob& job, const Event& abort,
                               Watch& watch, Simulation& simulation) {
    CountedTrial counted(is_for_session() ? &scheduler_ : nullptr);
    const auto is_wanted = [&] { return placement_.is_wanted() && !job.Look().revoked; };
    NATGRAD_ASSIGN_OR_RETURN(const bool submitted,
                             scheduler_.submitter.EnsureSubmitted(
                                 job, PlaceholderValues(simulator_, trial), is_wanted, abort));
    if (!submitted) {
      simulation.cut_off = {CutOff::Kind::kInterruption, "withdrawn before it was submitted"};
      return absl::OkStatus();
    }
    Tracker tracker(scheduler_, job);
    if (!is_for_session()) {
      scheduler_.notify(absl::StrCat("trial ", trial.id(), " is job ", tracker.id(), ", in ",
                                     job.folder().string()));
    }
    NATGRAD_RETURN_IF_ERROR(Follow(tracker, simulation.earlier_files, abort, watch, counted));
    absl::Status status = ReadJobOutcome(settings_, tracker, trial, abort, simulation);
    if (status.ok() && tracker.signs().start) scheduler_.false_starts = 0;
    // Only the scheduler may know that the output is void, and it forgets.
    if (simulation.cut_off && simulation.cut_off->kind != CutOff::Kind::kFailure) {
      job.MarkUnwanted().IgnoreError();
    }
    if (!absl::IsFailedPrecondition(status)) return status;
    if (is_for_session() && ++scheduler_.false_starts < kMaxFalseStarts) {
      simulation.cut_off = {CutOff::Kind::kInterruption,
                            absl::StrCat("not run: ", status.message())};
      return absl::OkStatus();
    }
    folder_->Remove(KeyOf(trial));
    return status;
  }

  absl::Status Follow(Tracker& tracker, const EarlierFiles& earlier_files, const Event& abort,
                      Watch& watch, CountedTrial& counted) {
    const BatchJob& job = tracker.job();
    do {
      tracker.Update(abort);
      const JobSigns& signs = tracker.signs();
      if (signs.start && !counted.has_started()) {
        counted.NoteStart();
        // A job that ended while the controller was away did not run for all of that time.
        const absl::Time start =
            signs.end ? absl::Now() - (signs.end->time - *signs.start) : *signs.start;
        watch.Begin({.folder = job.file(job_files::kWork),
                     .earlier_files = &earlier_files,
                     .output_file = job.file(job_files::kOutput),
                     .time = start,
                     .least_pause = tracker.pause()});
      }
      if (signs.end) watch.Suspend();
      if (tracker.is_over()) return absl::OkStatus();
      // Each decision is on disk before the scheduler hears of it.
      const bool stops =
          !signs.end && (signs.stopped_early || (watch.should_stop() && job.StopEarly()));
      const bool withdraws =
          signs.revoked || (!signs.start && !placement_.is_wanted() && job.Revoke());
      if (stops || withdraws || signs.unwanted || tracker.is_queued_again()) tracker.Cancel(abort);
    } while (!abort.Wait(tracker.pause()));
    return absl::CancelledError("interrupted");
  }

  const Simulator& simulator_;
  const SchedulerSettings& settings_;
  const JobPlacement placement_;
  const std::unique_ptr<Scheduler> own_scheduler_;
  Scheduler& scheduler_;
  std::unique_ptr<WorkFolder> temporary_folder_;
  WorkFolder* folder_;
  // The trial of the last Run, if its job is over.
  std::optional<TrialKey> finished_;
};

}  // namespace

std::unique_ptr<Runner> MakeScheduledRunner(const Simulator& simulator, JobPlacement placement,
                                            std::function<void(const std::string&)> notify) {
  return std::make_unique<ScheduledRunner>(simulator, std::move(placement), std::move(notify));
}

}  // namespace natgrad::worker
