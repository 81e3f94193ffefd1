#include "client/worker/scheduler/tracker.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/worker/scheduler/commands/short_command.h"

namespace natgrad::worker {
namespace {

// A job that wrote no end is missed only after this many polls, so one wrong answer does no harm.
constexpr int kPollsToMiss = 2;
// A job whose script has ended counts as over after this time, even if the scheduler is down or
// goes on listing it. Not tuned: it is several times Slurm's default KillWait, for a job's
// clean-up.
constexpr absl::Duration kLongestCleanUp = absl::Minutes(3);

bool HasNotEnded(const ListedJob& job) { return job.state != ListedJob::State::kEnded; }

}  // namespace

Tracker::Tracker(Scheduler& scheduler, BatchJob job, bool hurried)
    : scheduler_(scheduler),
      job_(std::move(job)),
      subscriber_(scheduler.poller, hurried),
      id_(scheduler.backend->IdIn(job_.ReadLog(job_files::kSubmitOutput))),
      signs_(job_.Look()),
      last_life_(SteadyNow()) {}

void Tracker::Update(const Event& abort) {
  if (const auto listing = subscriber_.Next(abort)) {
    failed_polls_ = listing->status.ok() ? 0 : failed_polls_ + 1;
    if (listing->status.ok()) TakeIn(*listing);
  }
  const int64_t pulse = signs_.pulse;
  signs_ = job_.Look();
  const absl::Time now = SteadyNow();
  if (signs_.start) start_seen_ = std::min(start_seen_, now);
  if (signs_.end) end_seen_ = std::min(end_seen_, now);
  const bool pulsed = signs_.pulse > pulse;
  if (pulsed || IsLive()) last_life_ = now;
  TellOfWrongListing(pulsed);
  over_ = DecideOver();
}

void Tracker::TellOfWrongListing(bool pulsed) const {
  if (pulsed && !signs_.end && !was_live_ && !is_listed() && absences_ >= kPollsToMiss &&
      !scheduler_.told_of_unlisted_job.exchange(true)) {
    scheduler_.notify(
        absl::StrCat("the job ", job_.name(), " runs, but the poll does not list it"));
  }
  if (scheduler_.settings.type == SchedulerSettings::Type::kCommands && IsLive() &&
      listed_at_ > end_seen_ + scheduler_.settings.latency &&
      !scheduler_.told_of_lingering_job.exchange(true)) {
    scheduler_.notify(absl::StrCat("job ", id_,
                                   " has ended, but the poll still lists it, which delays its "
                                   "result; `poll` must list only queued and running jobs"));
  }
}

void Tracker::TakeIn(const Listing& listing) {
  const std::string name = job_.name();
  listed_at_ = listing.began;
  listed_.clear();
  for (const ListedJob& listed : listing.jobs) {
    if (scheduler_.backend->IsSameJob(listed, name, id_)) listed_.push_back(listed);
  }
  if (id_.empty() && is_listed()) id_ = listed_.front().id;
  was_live_ |= IsLive();
  absences_ = IsLive() ? 0 : absences_ + 1;
  const auto is_active = [](const ListedJob& job) {
    return job.state == ListedJob::State::kActive;
  };
  queued_again_ =
      IsLive() && start_seen_ < listing.began && std::ranges::none_of(listed_, is_active);
  for (const ListedJob& listed : listed_) {
    if (listed.obstacle.empty() || scheduler_.told_of_obstacle.exchange(true)) continue;
    scheduler_.notify(absl::StrCat(
        "job ", listed.id, " will not start as it is: the scheduler says ", listed.obstacle));
  }
}

bool Tracker::IsLive() const { return std::ranges::any_of(listed_, HasNotEnded); }

bool Tracker::DecideOver() {
  const absl::Time now = SteadyNow();
  if (absences_ == 0) return now > end_seen_ + kLongestCleanUp && !queued_again_;
  if (signs_.end || signs_.revoked || (signs_.cancelled && was_live_) || FindCutOff()) return true;
  // The job's last files may yet show up. And a poll may overlook a job, but its pulse does not.
  if (absences_ < kPollsToMiss || now < last_life_ + scheduler_.settings.latency) return false;
  if (signs_.start || job_.Revoke()) return true;
  // Nothing can be made in a folder that someone has removed.
  std::error_code error;
  return !std::filesystem::exists(job_.folder(), error) && !error;
}

std::optional<CutOff> Tracker::FindCutOff() const {
  // Of several jobs of one name, only the log tells about the one that ran.
  std::optional<CutOff> listed = listed_.size() == 1 ? listed_.front().cut_off : std::nullopt;
  if (listed && listed->kind != CutOff::Kind::kInterruption) return listed;
  // A requeued job is listed as cancelled once the controller has cancelled it.
  const auto logged = scheduler_.backend->CutOffIn(job_.ReadLog(job_files::kSchedulerLog));
  return logged && (!listed || signs_.cancelled) ? logged : listed;
}

void Tracker::Cancel(const Event& abort) {
  if (!IsLive() || SteadyNow() < next_cancel_) return;
  absl::Status status;
  for (const ListedJob& listed : listed_) {
    if (!HasNotEnded(listed)) continue;
    status.Update(RunShortCommand(scheduler_.backend->CancelCommand(listed), abort).status());
  }
  next_cancel_ = SteadyNow() + (status.ok() ? kLongestCleanUp : scheduler_.poller.interval());
  if (status.ok()) return job_.NoteCancelled();
  // A job that has just ended by itself cannot be cancelled either.
  if (absl::IsCancelled(status) || job_.Look().end) return;
  if (scheduler_.told_of_failed_cancel.exchange(true)) return;
  scheduler_.notify(absl::StrCat("job ", id_, " could not be cancelled yet: ", status.message()));
}

}  // namespace natgrad::worker
