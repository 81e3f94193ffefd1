#include "server/session/ledger.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/stable_hash.h"
#include "server/session/clock.h"
#include "server/session/limits.h"

namespace natgrad::server {
namespace {

// Replicas' clocks differ by less.
constexpr absl::Duration kClockSlack = absl::Seconds(1);

bool IsOpen(v1::TrialState state) {
  return state == v1::TRIAL_STATE_RUNNING || state == v1::TRIAL_STATE_QUEUED;
}

}  // namespace

Ledger::Ledger(const v1::Spec& spec, v1::Progress progress)
    : lease_duration_(FromProto(spec.lease_duration())),
      max_attempts_(spec.max_attempts()),
      seed_(spec.seed()),
      counts_(std::move(progress)) {}

void Ledger::Restore(storage::TrialRecord record) {
  const v1::Trial& trial = record.trial();
  if (const auto known = open_.extract(trial.id())) Unindex(known.mapped().trial());
  if (!IsOpen(trial.state())) return;
  Index(trial);
  const int64_t id = trial.id();
  open_[id] = std::move(record);
}

int64_t Ledger::next_id() const { return evaluations() + counts_.imported() + open() + 1; }

int64_t Ledger::evaluations() const {
  return counts_.completed() + counts_.failed() + counts_.abandoned() - counts_.imported();
}

void Ledger::ReportCounts(v1::Progress& progress) const {
  progress.set_evaluations(evaluations());
  progress.set_running(counts_.running());
  progress.set_queued(counts_.queued());
  progress.set_completed(counts_.completed());
  progress.set_failed(counts_.failed());
  progress.set_abandoned(counts_.abandoned());
  progress.set_imported(counts_.imported());
}

const storage::TrialRecord* Ledger::FindOpen(int64_t id) const {
  const auto found = open_.find(id);
  return found == open_.end() ? nullptr : &found->second;
}

const v1::Trial& Ledger::LeaseNew(v1::Trial trial, const std::string& worker, absl::Time now) {
  trial.set_id(next_id());
  trial.set_seed(CombineHash(seed_, trial.id()) >> 33U);
  storage::TrialRecord& record = open_[trial.id()];
  *record.mutable_trial() = std::move(trial);
  StartAttempt(record, worker, now);
  return record.trial();
}

const v1::Trial* Ledger::LeaseQueued(const std::string& worker, absl::Time now) {
  if (queued_.empty()) return nullptr;
  storage::TrialRecord& record = open_.at(*queued_.begin());
  Leave(record.trial());
  StartAttempt(record, worker, now);
  return &record.trial();
}

bool Ledger::Renew(int64_t id, int attempt, absl::Time now) {
  const auto found = open_.find(id);
  if (found == open_.end()) return false;
  storage::TrialRecord& record = found->second;
  v1::Trial& trial = *record.mutable_trial();
  if (attempt != 0 && attempt != trial.attempt()) return false;
  if (trial.state() == v1::TRIAL_STATE_QUEUED) {
    // A renewal that was on its way when the worker gave the trial back must not undo that.
    if (!record.lapsed()) return false;
    record.set_expired_leases(record.expired_leases() - 1);
    record.set_lapsed(false);
  }
  Leave(trial);
  trial.set_state(v1::TRIAL_STATE_RUNNING);
  trial.clear_reason();
  *trial.mutable_lease_expire_time() = ToProto(now + lease_duration_);
  Enter(record);
  return true;
}

v1::TrialState Ledger::Interrupt(int64_t id, const std::string& reason, absl::Time now) {
  storage::TrialRecord& record = open_.at(id);
  record.set_interruptions(record.interruptions() + 1);
  if (record.interruptions() < kMaxInterruptions) {
    Queue(record, reason);
    return v1::TRIAL_STATE_QUEUED;
  }
  Abandon(record, absl::StrCat("interrupted ", kMaxInterruptions, " times, last by: ", reason),
          now);
  return v1::TRIAL_STATE_ABANDONED;
}

std::vector<int64_t> Ledger::Release(const std::string& worker) {
  std::vector<int64_t> released;
  for (auto& [id, record] : open_) {
    if (record.trial().state() == v1::TRIAL_STATE_RUNNING && record.trial().worker() == worker) {
      Queue(record, "its worker restarted");
      released.push_back(id);
    }
  }
  return released;
}

bool Ledger::HasOverlongLease(absl::Time now) const {
  return !expiries_.empty() && expiries_.rbegin()->first > now + lease_duration_ + kClockSlack;
}

void Ledger::ShortenOverlongLeases(absl::Time now) {
  while (HasOverlongLease(now)) Renew(expiries_.rbegin()->second, /*attempt=*/0, now);
}

std::vector<int64_t> Ledger::Expire(absl::Time now) {
  std::vector<int64_t> abandoned;
  while (!expiries_.empty() && expiries_.begin()->first <= now) {
    const int64_t id = expiries_.begin()->second;
    storage::TrialRecord& record = open_.at(id);
    record.set_expired_leases(record.expired_leases() + 1);
    if (record.expired_leases() < max_attempts_) {
      record.set_lapsed(true);
      Queue(record, "its lease expired");
    } else {
      Abandon(record, absl::StrCat("its lease expired on each of ", max_attempts_, " attempts"),
              now);
      abandoned.push_back(id);
    }
  }
  return abandoned;
}

void Ledger::Finish(storage::TrialRecord record, v1::TrialState previous, absl::Time now) {
  v1::Trial& trial = *record.mutable_trial();
  if (IsOpen(previous)) {
    Leave(open_.at(trial.id()).trial());
    open_.erase(trial.id());
    const absl::Duration duration = now - FromProto(trial.start_time());
    typical_duration_ = 0.9 * typical_duration_.value_or(duration) + 0.1 * duration;
  } else {
    Count(previous, -1);
  }
  if (trial.imported()) counts_.set_imported(counts_.imported() + 1);
  trial.clear_lease_expire_time();
  *trial.mutable_end_time() = ToProto(now);
  Enter(record);
}

void Ledger::StartAttempt(storage::TrialRecord& record, const std::string& worker, absl::Time now) {
  record.set_lapsed(false);
  v1::Trial& trial = *record.mutable_trial();
  trial.set_state(v1::TRIAL_STATE_RUNNING);
  trial.clear_reason();
  trial.set_worker(worker);
  trial.set_attempt(trial.attempt() + 1);
  *trial.mutable_start_time() = ToProto(now);
  *trial.mutable_lease_expire_time() = ToProto(now + lease_duration_);
  Enter(record);
}

void Ledger::Queue(storage::TrialRecord& record, const std::string& reason) {
  v1::Trial& trial = *record.mutable_trial();
  Leave(trial);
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

void Ledger::Leave(const v1::Trial& trial) {
  Count(trial.state(), -1);
  Unindex(trial);
}

void Ledger::Unindex(const v1::Trial& trial) {
  expiries_.erase({FromProto(trial.lease_expire_time()), trial.id()});
  queued_.erase(trial.id());
}

void Ledger::Enter(const storage::TrialRecord& record) {
  const v1::Trial& trial = record.trial();
  Count(trial.state(), +1);
  Index(trial);
  changes_.push_back({.id = trial.id(),
                      .state = trial.state(),
                      .open = IsOpen(trial.state()),
                      .value = trial.has_value() ? std::optional(trial.value()) : std::nullopt,
                      .body = record.SerializeAsString()});
}

void Ledger::Index(const v1::Trial& trial) {
  if (trial.state() == v1::TRIAL_STATE_RUNNING) {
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
    default:
      return;
  }
}

}  // namespace natgrad::server
