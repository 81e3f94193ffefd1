// The bookkeeping of trials and leases. A trial is "open" while it is running or queued.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "natgrad/v1/service.pb.h"
#include "server/records/records.pb.h"
#include "server/records/trial_ids.h"
#include "server/store/store.h"

namespace natgrad::server {

// Returns the size of a trial's point on the wire, with the values that are derived from it.
int64_t PointBytes(const v1::Trial& trial);

// Holds a session's open trials with their leases, and counts the trials in each state. Every
// change to a trial becomes a row for the store; finished trials are not kept. Not safe for
// concurrent use.
class Ledger {
 public:
  // The caller that asks for a trial.
  struct Worker {
    std::string name;
    bool renews = false;
  };

  Ledger(const v1::Spec& spec, const storage::SessionStatus& status);

  // Replaces what the ledger knows of a trial with its stored record. The counts stay as they are,
  // and come from SetCounts.
  void Restore(storage::TrialRecord record);
  void SetCounts(const storage::SessionStatus& status);

  int64_t next_id() const { return trials() + 1 + skipped_ids_; }
  int64_t trials() const { return TrialCount(counts_); }
  int64_t running() const { return counts_.running(); }
  int64_t open() const { return open_.size(); }
  // The size of the open trials' points on the wire.
  int64_t open_point_bytes() const { return open_point_bytes_; }
  // The ids of the open trials, in order.
  std::vector<int64_t> OpenIds() const;
  bool has_open_enqueued() const { return !open_enqueued_.empty(); }
  int64_t evaluations() const;
  int64_t results() const { return counts_.completed() + counts_.failed(); }
  // Writes the counts into `status`, and when the last lease ends.
  void ReportCounts(storage::SessionStatus& status) const;

  // A moving mean of the durations of the trials that have finished since the session was loaded.
  std::optional<absl::Duration> typical_duration() const { return typical_duration_; }

  // How long the workers of the running trials may make no call and still be at work.
  absl::Duration usual_silence() const;

  // When the next lease expires, among those that their workers are expected to renew.
  absl::Time next_expiry() const;

  // Null if the trial is not running or queued.
  const storage::TrialRecord* FindOpen(int64_t id) const;

  // Adds a trial under next_id(), and leases it. `trial` has its point, and no state yet.
  const v1::Trial& LeaseNew(v1::Trial trial, const Worker& worker, absl::Time now);

  // Adds a trial under next_id() as LeaseNew does, but queues it.
  void Enqueue(v1::Trial trial);

  // Leases the oldest queued trial, or returns null. A point may be what keeps killing its worker,
  // so no worker gets two trials that are on their last attempt: the harmless one would be
  // abandoned too. Unless the budget covers all open trials, an enqueued trial does not go out
  // ahead of such a trial, whose share of the budget it might take.
  const v1::Trial* LeaseQueued(const Worker& worker, bool budget_covers_open, absl::Time now);

  // Extends a lease, and returns whether that attempt still holds the trial. An expired lease is
  // taken up again if the trial has not gone to another worker. Attempt zero means the current one.
  bool Renew(const v1::Lease& lease, absl::Time now);

  // Whether that attempt holds the open trial, or may take up its expired lease again.
  static bool IsHeld(const storage::TrialRecord& record, int attempt);

  struct Report {
    v1::Measurement last;
    bool stop = false;  // The answer to the report.
    bool store_now = false;
  };
  // Notes a report on a trial that is held, and extends its lease. A worker that does not renew
  // keeps its patience. If the trial's row was written a moment ago and the answer is unchanged,
  // the row waits for a later change or for StoreReports, unless the report says to store it now.
  void NoteReport(int64_t id, const Report& report, absl::Time now);

  enum class Reports : uint8_t { kDue, kAll };
  // Queues the rows that NoteReport has let wait: those that have waited long enough, or all.
  void StoreReports(absl::Time now, Reports which);
  bool HasReportsToStore(absl::Time now) const;
  bool has_unstored_reports() const { return !unstored_reports_.empty(); }

  // Removes the curve from a trial's record, and its rows from the store.
  void EraseCurve(storage::TrialRecord& record);

  // Queues a running trial, or abandons it after too many interruptions. Returns its new state.
  v1::TrialState Interrupt(int64_t id, const std::string& reason, bool killed, absl::Time now);

  // The ids of the running trials of that worker.
  std::vector<int64_t> HeldBy(const std::string& worker) const;

  // The running trials whose leases have run out.
  std::vector<int64_t> Expired(absl::Time now) const;

  // Returns the oldest trial of a worker that does not renew, if it has been silent for far longer
  // than any completed one took.
  std::optional<int64_t> Overdue(absl::Time now) const;

  enum class Loss : uint8_t { kLeaseExpired, kWorkerRestarted };
  // Queues a running trial whose worker is gone, or abandons it once that has happened too often.
  // Returns its new state.
  v1::TrialState Lose(int64_t id, Loss loss, absl::Time now);

  // A lease that has more than a full term left is from before the clock was set back.
  bool HasOverlongLease(absl::Time now) const;
  void ShortenOverlongLeases(absl::Time now);

  // Records the end of a trial. `previous` is its state before, which is unspecified for an import.
  // An open trial keeps the point that the ledger has for it.
  void Finish(storage::TrialRecord record, v1::TrialState previous, absl::Time now);

  // Records that a completed or failed trial is retracted.
  void Retract(storage::TrialRecord record, const std::string& reason);

  // Queues the row of an ended trial whose state and result stay as they were.
  void Amend(const storage::TrialRecord& record) { QueueRow(record); }

  bool has_changes() const { return !changes_.empty(); }
  // Returns the rows to store since the last call, in order.
  std::vector<TrialRow> TakeChanges() { return std::exchange(changes_, {}); }
  std::vector<AttachmentRow> TakeAttachments() { return std::exchange(attachments_, {}); }
  std::vector<int64_t> TakeErasedCurves() { return std::exchange(erased_curves_, {}); }

 private:
  // Every change of a trial's state stands between these two calls, which update the indexes and
  // counts. Enter also queues the trial's row.
  void Leave(const storage::TrialRecord& record);
  void Enter(const storage::TrialRecord& record);
  void QueueRow(const storage::TrialRecord& record);

  storage::TrialRecord& AddOpen(v1::Trial trial);
  absl::Duration PatienceWithSilence() const;
  // When the last of the running trials may be taken back, unless its lease is renewed.
  absl::Time LastLeaseEnd() const;
  void NoteDuration(const v1::Trial& ended, absl::Duration duration);
  void Index(const storage::TrialRecord& record);
  void Unindex(const storage::TrialRecord& record);
  // Makes a trial that is held run until `expiry`. Call it between Leave and Enter.
  static void Resume(storage::TrialRecord& record, absl::Time expiry);
  bool ReportIsDue(int64_t id, absl::Time now) const;
  void Count(v1::TrialState state, int64_t difference);
  void StartAttempt(storage::TrialRecord& record, const Worker& worker, absl::Time now);
  void Queue(storage::TrialRecord& record, const std::string& reason);
  void Abandon(const storage::TrialRecord& record, const std::string& reason, absl::Time now);

  absl::Duration lease_duration_;
  int max_attempts_;
  uint64_t seed_;

  v1::Progress counts_;
  int64_t retracted_evaluations_ = 0;
  int64_t skipped_ids_ = 0;
  std::map<int64_t, storage::TrialRecord> open_;
  int64_t open_point_bytes_ = 0;
  // The expiry times of the running trials whose workers renew.
  std::set<std::pair<absl::Time, int64_t>> expiries_;
  // When the workers of the other running trials were last heard from.
  std::set<std::pair<absl::Time, int64_t>> silent_starts_;
  std::set<int64_t> queued_;
  std::set<int64_t> open_enqueued_;
  // When a report last caused each trial's row to be written. Any other change removes the entry.
  std::map<int64_t, absl::Time> report_writes_;
  std::set<int64_t> unstored_reports_;  // The trials that have reported since that time.
  std::optional<absl::Duration> typical_duration_;
  std::optional<absl::Duration> longest_evaluation_;
  std::vector<TrialRow> changes_;
  std::vector<AttachmentRow> attachments_;  // The residuals of the trials in changes_.
  std::vector<int64_t> erased_curves_;
};

}  // namespace natgrad::server
