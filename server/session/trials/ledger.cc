#include "server/session/trials/ledger.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/support/stable_hash.h"
#include "server/session/trials/stop_answers.h"
#include "server/spec/limits.h"
#include "server/spec/proto_time.h"
#include "server/spec/results/retraction.h"
#include "server/spec/spec.h"

namespace natgrad::server {
namespace {

// The clocks of replicas are assumed to differ by less than this.
constexpr absl::Duration kClockSlack = absl::Seconds(1);

// A script that does not renew may take this many times as long as the longest evaluation so far,
// or a day while none has ended. Neither was tuned. Both are generous, since paying for an
// evaluation twice costs more than a late end of the search.
constexpr int kPatienceFactor = 10;
constexpr absl::Duration kPatienceAtFirst = absl::Hours(24);

// A report may wait in memory for a sixth of a lease, so that reports cause at most twice as many
// writes as renewals do. The limit keeps what readers see fresh under long leases. Neither was
// tuned.
constexpr int kReportWritesPerLease = 6;
constexpr absl::Duration kLongestReportWait = absl::Seconds(10);

absl::Time StartOfSilence(const storage::TrialRecord& record) {
  return FromProto(record.has_reports() ? record.reports().last_time()
                                        : record.trial().start_time());
}

bool IsOpen(v1::TrialState state) {
  return state == v1::TRIAL_STATE_RUNNING || state == v1::TRIAL_STATE_QUEUED;
}

}  // namespace

int64_t PointBytes(const v1::Trial& trial) {
  int64_t bytes = 0;
  for (const auto& [name, value] : trial.params()) bytes += name.size() + value.ByteSizeLong();
  for (const auto& [name, value] : trial.derived()) bytes += name.size() + sizeof(value);
  return bytes;
}

Ledger::Ledger(const v1::Spec& spec, const storage::SessionStatus& status)
    : lease_duration_(FromProto(spec.lease_duration())),
      max_attempts_(spec.max_attempts()),
      seed_(spec.seed()) {
  SetCounts(status);
}

void Ledger::SetCounts(const storage::SessionStatus& status) {
  counts_ = status.progress();
  retracted_evaluations_ = status.retracted_evaluations();
  skipped_ids_ = NextTrialId(status) - trials() - 1;
  if (status.has_longest_evaluation()) {
    longest_evaluation_ = FromProto(status.longest_evaluation());
  }
}

void Ledger::Restore(storage::TrialRecord record) {
  const v1::Trial& trial = record.trial();
  if (const auto known = open_.extract(trial.id())) {
    Unindex(known.mapped());
    open_point_bytes_ -= PointBytes(known.mapped().trial());
  }
  if (!IsOpen(trial.state())) return;
  Index(record);
  open_point_bytes_ += PointBytes(trial);
  const int64_t id = trial.id();
  open_[id] = std::move(record);
}

absl::Duration Ledger::usual_silence() const {
  if (silent_starts_.empty() || !longest_evaluation_) return lease_duration_;
  return std::max(lease_duration_, *longest_evaluation_);
}

absl::Time Ledger::next_expiry() const {
  return expiries_.empty() ? absl::InfiniteFuture() : expiries_.begin()->first;
}

std::vector<int64_t> Ledger::OpenIds() const {
  std::vector<int64_t> ids;
  ids.reserve(open_.size());
  for (const auto& [id, record] : open_) ids.push_back(id);
  return ids;
}

int64_t Ledger::evaluations() const {
  return results() + counts_.abandoned() - counts_.imported() + retracted_evaluations_;
}

void Ledger::ReportCounts(storage::SessionStatus& status) const {
  if (longest_evaluation_) {
    *status.mutable_longest_evaluation() = ToProto(*longest_evaluation_);
  }
  v1::Progress& progress = *status.mutable_progress();
  progress.set_evaluations(evaluations());
  progress.set_running(counts_.running());
  progress.set_queued(counts_.queued());
  progress.set_completed(counts_.completed());
  progress.set_failed(counts_.failed());
  progress.set_abandoned(counts_.abandoned());
  progress.set_imported(counts_.imported());
  progress.set_retracted(counts_.retracted());
  status.set_retracted_evaluations(retracted_evaluations_);
  if (running() > 0) {
    *status.mutable_lease_expire_time() = ToProto(LastLeaseEnd());
  } else {
    status.clear_lease_expire_time();
  }
}

// A worker that does not renew gets today's patience, as in Overdue. Its trial's own expiry time
// may be a day away, if no evaluation had ended when it started.
absl::Time Ledger::LastLeaseEnd() const {
  const absl::Time renewed = expiries_.empty() ? absl::UnixEpoch() : expiries_.rbegin()->first;
  if (silent_starts_.empty()) return renewed;
  return std::max(renewed, silent_starts_.rbegin()->first + PatienceWithSilence());
}

const storage::TrialRecord* Ledger::FindOpen(int64_t id) const {
  const auto found = open_.find(id);
  return found == open_.end() ? nullptr : &found->second;
}

storage::TrialRecord& Ledger::AddOpen(v1::Trial trial) {
  trial.set_id(next_id());
  trial.set_seed(CombineHash(seed_, trials() + 1) >> 33U);
  open_point_bytes_ += PointBytes(trial);
  storage::TrialRecord& record = open_[trial.id()];
  *record.mutable_trial() = std::move(trial);
  return record;
}

const v1::Trial& Ledger::LeaseNew(v1::Trial trial, const Worker& worker, absl::Time now) {
  storage::TrialRecord& record = AddOpen(std::move(trial));
  StartAttempt(record, worker, now);
  return record.trial();
}

void Ledger::Enqueue(v1::Trial trial) {
  trial.set_enqueued(true);
  trial.set_state(v1::TRIAL_STATE_QUEUED);
  trial.set_reason("it was enqueued");
  Enter(AddOpen(std::move(trial)));
}

const v1::Trial* Ledger::LeaseQueued(const Worker& worker, bool budget_covers_open,
                                     absl::Time now) {
  const auto on_last_attempt = [this](int64_t id) {
    const int losses = open_.at(id).expired_leases();
    return losses >= 2 && losses + 1 == max_attempts_;
  };
  auto next = queued_.begin();
  if (next != queued_.end() && on_last_attempt(*next) && !worker.name.empty() &&
      std::ranges::any_of(HeldBy(worker.name), on_last_attempt)) {
    next = std::ranges::find_if_not(queued_, on_last_attempt);
  }
  if (next == queued_.end()) return nullptr;
  storage::TrialRecord& record = open_.at(*next);
  if (next != queued_.begin() && record.trial().attempt() == 0 && !budget_covers_open) {
    return nullptr;
  }
  Leave(record);
  StartAttempt(record, worker, now);
  return &record.trial();
}

bool Ledger::Renew(const v1::Lease& lease, absl::Time now) {
  const auto found = open_.find(lease.trial_id());
  if (found == open_.end()) return false;
  storage::TrialRecord& record = found->second;
  const v1::Trial& trial = record.trial();
  if (!IsHeld(record, lease.attempt() == 0 ? trial.attempt() : lease.attempt())) return false;
  if (!lease.ticket().empty() && lease.ticket() != trial.ticket()) return false;
  Leave(record);
  record.set_silent(false);
  Resume(record, now + lease_duration_);
  Enter(record);
  return true;
}

// A renewal that was on its way when the worker gave the trial back must not undo that.
bool Ledger::IsHeld(const storage::TrialRecord& record, int attempt) {
  return attempt == record.trial().attempt() &&
         (record.trial().state() == v1::TRIAL_STATE_RUNNING || record.lapsed());
}

void Ledger::Resume(storage::TrialRecord& record, absl::Time expiry) {
  // The worker had not vanished after all, so the lapse does not count against the trial.
  if (record.lapsed()) record.set_expired_leases(record.expired_leases() - 1);
  record.set_lapsed(false);
  v1::Trial& trial = *record.mutable_trial();
  trial.set_state(v1::TRIAL_STATE_RUNNING);
  trial.clear_reason();
  *trial.mutable_lease_expire_time() = ToProto(expiry);
}

void Ledger::NoteReport(int64_t id, const Report& report, absl::Time now) {
  storage::TrialRecord& record = open_.at(id);
  const bool is_new_answer = RememberAnswer(record.trial().attempt(), report.stop, record);
  const bool may_wait = !is_new_answer && !report.store_now && !ReportIsDue(id, now);
  const absl::Time written = may_wait ? report_writes_.at(id) : now;
  Leave(record);
  if (!record.has_reports()) {
    *record.mutable_reports()->mutable_first_time() = ToProto(now);
    record.mutable_reports()->set_first_step(report.last.step());
  }
  *record.mutable_reports()->mutable_last_time() = ToProto(now);
  *record.mutable_trial()->mutable_last_measurement() = report.last;
  Resume(record, now + (record.silent() ? PatienceWithSilence() : lease_duration_));
  Count(record.trial().state(), +1);
  Index(record);
  report_writes_[id] = written;
  if (may_wait) {
    unstored_reports_.insert(id);
  } else {
    QueueRow(record);
  }
}

// The clock may have been set back since the write.
bool Ledger::ReportIsDue(int64_t id, absl::Time now) const {
  const auto written = report_writes_.find(id);
  return written == report_writes_.end() ||
         absl::AbsDuration(now - written->second) >=
             std::min(lease_duration_ / kReportWritesPerLease, kLongestReportWait);
}

bool Ledger::HasReportsToStore(absl::Time now) const {
  return std::ranges::any_of(unstored_reports_, [&](int64_t id) { return ReportIsDue(id, now); });
}

void Ledger::StoreReports(absl::Time now, Reports which) {
  std::erase_if(unstored_reports_, [&](int64_t id) {
    if (which == Reports::kDue && !ReportIsDue(id, now)) return false;
    QueueRow(open_.at(id));
    report_writes_[id] = now;
    return true;
  });
}

void Ledger::EraseCurve(storage::TrialRecord& record) {
  record.clear_reports();
  record.mutable_trial()->clear_last_measurement();
  erased_curves_.push_back(record.trial().id());
}

v1::TrialState Ledger::Interrupt(int64_t id, const std::string& reason, bool killed,
                                 absl::Time now) {
  storage::TrialRecord& record = open_.at(id);
  if (killed) record.set_kills(record.kills() + 1);
  record.set_interruptions(record.interruptions() + 1);
  if (record.interruptions() < kMaxInterruptions) {
    Queue(record, reason);
    return v1::TRIAL_STATE_QUEUED;
  }
  Abandon(record, absl::StrCat("interrupted ", kMaxInterruptions, " times, last by: ", reason),
          now);
  return v1::TRIAL_STATE_ABANDONED;
}

std::vector<int64_t> Ledger::HeldBy(const std::string& worker) const {
  std::vector<int64_t> held;
  for (const auto& [id, record] : open_) {
    if (record.trial().state() == v1::TRIAL_STATE_RUNNING && record.trial().worker() == worker) {
      held.push_back(id);
    }
  }
  return held;
}

std::vector<int64_t> Ledger::Expired(absl::Time now) const {
  std::vector<int64_t> expired;
  for (const auto& [expiry, id] : expiries_) {
    if (expiry > now) break;
    expired.push_back(id);
  }
  return expired;
}

std::optional<int64_t> Ledger::Overdue(absl::Time now) const {
  if (silent_starts_.empty()) return std::nullopt;
  const auto [start, id] = *silent_starts_.begin();
  return now >= start + PatienceWithSilence() ? std::optional(id) : std::nullopt;
}

absl::Duration Ledger::PatienceWithSilence() const {
  if (!longest_evaluation_) return kPatienceAtFirst;
  return std::max(lease_duration_, kPatienceFactor * *longest_evaluation_);
}

v1::TrialState Ledger::Lose(int64_t id, Loss loss, absl::Time now) {
  storage::TrialRecord& record = open_.at(id);
  const char* reason = loss == Loss::kLeaseExpired ? "its lease expired" : "its worker restarted";
  record.set_expired_leases(record.expired_leases() + 1);
  if (record.expired_leases() >= max_attempts_) {
    Abandon(record, absl::StrCat(reason, " on the last of ", max_attempts_, " attempts"), now);
    return v1::TRIAL_STATE_ABANDONED;
  }
  record.set_lapsed(loss == Loss::kLeaseExpired);
  Queue(record, reason);
  return v1::TRIAL_STATE_QUEUED;
}

bool Ledger::HasOverlongLease(absl::Time now) const {
  return !expiries_.empty() && expiries_.rbegin()->first > now + lease_duration_ + kClockSlack;
}

void Ledger::ShortenOverlongLeases(absl::Time now) {
  v1::Lease lease;
  while (HasOverlongLease(now)) {
    lease.set_trial_id(expiries_.rbegin()->second);
    Renew(lease, now);
  }
}

void Ledger::Finish(storage::TrialRecord record, v1::TrialState previous, absl::Time now) {
  v1::Trial& trial = *record.mutable_trial();
  if (IsOpen(previous)) {
    v1::Trial& open = *open_.at(trial.id()).mutable_trial();
    Leave(open_.at(trial.id()));
    open_point_bytes_ -= PointBytes(open);
    trial.mutable_params()->swap(*open.mutable_params());
    open_.erase(trial.id());
    // An enqueued trial may get its result without having been handed out.
    if (trial.has_start_time()) NoteDuration(trial, now - FromProto(trial.start_time()));
  } else {
    Count(previous, -1);
  }
  if (trial.imported() && trial.state() != v1::TRIAL_STATE_RETRACTED) {
    counts_.set_imported(counts_.imported() + 1);
  }
  trial.clear_lease_expire_time();
  *trial.mutable_end_time() = ToProto(now);
  if (!trial.residuals().empty()) {
    storage::Residuals residuals;
    residuals.mutable_values()->Swap(trial.mutable_residuals());
    attachments_.push_back({trial.id(), residuals.SerializeAsString()});
  }
  Enter(record);
}

void Ledger::NoteDuration(const v1::Trial& ended, absl::Duration duration) {
  typical_duration_ = 0.9 * typical_duration_.value_or(duration) + 0.1 * duration;
  if (ended.has_value()) {
    longest_evaluation_ = std::max(duration, longest_evaluation_.value_or(absl::ZeroDuration()));
  }
}

void Ledger::Retract(storage::TrialRecord record, const std::string& reason) {
  v1::Trial& trial = *record.mutable_trial();
  Leave(record);
  if (trial.imported()) {
    counts_.set_imported(counts_.imported() - 1);
  } else {
    ++retracted_evaluations_;
  }
  MarkRetracted(reason, trial);
  Enter(record);
}

void Ledger::StartAttempt(storage::TrialRecord& record, const Worker& worker, absl::Time now) {
  record.set_lapsed(false);
  // A user who chose a lease duration has said how long silence may last, so only the default is
  // stretched.
  record.set_silent(!worker.renews && lease_duration_ == kDefaultLease);
  v1::Trial& trial = *record.mutable_trial();
  trial.set_state(v1::TRIAL_STATE_RUNNING);
  trial.clear_reason();
  if (trial.has_last_measurement()) EraseCurve(record);
  trial.set_worker(worker.name);
  trial.set_attempt(trial.attempt() + 1);
  *trial.mutable_start_time() = ToProto(now);
  *trial.mutable_lease_expire_time() =
      ToProto(now + (record.silent() ? PatienceWithSilence() : lease_duration_));
  Enter(record);
}

void Ledger::Queue(storage::TrialRecord& record, const std::string& reason) {
  v1::Trial& trial = *record.mutable_trial();
  Leave(record);
  trial.set_state(v1::TRIAL_STATE_QUEUED);
  trial.set_reason(reason);
  trial.clear_lease_expire_time();
  Enter(record);
}

void Ledger::Abandon(const storage::TrialRecord& record, const std::string& reason,
                     absl::Time now) {
  storage::TrialRecord abandoned = record;
  abandoned.mutable_trial()->set_state(v1::TRIAL_STATE_ABANDONED);
  abandoned.mutable_trial()->set_reason(reason);
  Finish(std::move(abandoned), record.trial().state(), now);
}

void Ledger::Leave(const storage::TrialRecord& record) {
  Count(record.trial().state(), -1);
  Unindex(record);
}

void Ledger::Unindex(const storage::TrialRecord& record) {
  const v1::Trial& trial = record.trial();
  expiries_.erase({FromProto(trial.lease_expire_time()), trial.id()});
  silent_starts_.erase({StartOfSilence(record), trial.id()});
  queued_.erase(trial.id());
  open_enqueued_.erase(trial.id());
  report_writes_.erase(trial.id());
  unstored_reports_.erase(trial.id());
}

void Ledger::Enter(const storage::TrialRecord& record) {
  Count(record.trial().state(), +1);
  Index(record);
  QueueRow(record);
}

void Ledger::QueueRow(const storage::TrialRecord& record) {
  const v1::Trial& trial = record.trial();
  changes_.push_back({.id = trial.id(),
                      .state = trial.state(),
                      .open = IsOpen(trial.state()),
                      .value = trial.has_value() ? std::optional(trial.value()) : std::nullopt,
                      .body = record.SerializeAsString()});
}

void Ledger::Index(const storage::TrialRecord& record) {
  const v1::Trial& trial = record.trial();
  if (trial.enqueued() && IsOpen(trial.state())) open_enqueued_.insert(trial.id());
  if (trial.state() == v1::TRIAL_STATE_RUNNING && record.silent()) {
    silent_starts_.emplace(StartOfSilence(record), trial.id());
  } else if (trial.state() == v1::TRIAL_STATE_RUNNING) {
    expiries_.emplace(FromProto(trial.lease_expire_time()), trial.id());
  } else if (trial.state() == v1::TRIAL_STATE_QUEUED) {
    queued_.insert(trial.id());
  }
}

void Ledger::Count(v1::TrialState state, int64_t difference) {
  switch (state) {
    case v1::TRIAL_STATE_RUNNING:
      return counts_.set_running(counts_.running() + difference);
    case v1::TRIAL_STATE_QUEUED:
      return counts_.set_queued(counts_.queued() + difference);
    case v1::TRIAL_STATE_COMPLETED:
      return counts_.set_completed(counts_.completed() + difference);
    case v1::TRIAL_STATE_FAILED:
      return counts_.set_failed(counts_.failed() + difference);
    case v1::TRIAL_STATE_ABANDONED:
      return counts_.set_abandoned(counts_.abandoned() + difference);
    case v1::TRIAL_STATE_RETRACTED:
      return counts_.set_retracted(counts_.retracted() + difference);
    default:
      return;
  }
}

}  // namespace natgrad::server
