// Reads a session's stored trials and events as messages. These reads take no session's lock.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "server/records/stored_records.h"
#include "server/store/store.h"

namespace natgrad::server {

absl::StatusOr<std::vector<v1::Trial>> ParseTrials(const std::vector<TrialRow>& rows);

absl::Status SessionNotFound(const std::string& id);

// A missing session is NOT_FOUND, with the field "session_id".
absl::StatusOr<SessionRow> ReadSessionRow(StoreReader& store, const SessionName& name);

// The stored trials and events of one session. It is a cheap handle, which the store must outlive.
class History {
 public:
  // Returns whether to go on to the next event.
  using EventVisitor = std::function<absl::StatusOr<bool>(int64_t, const storage::Event&)>;

  using Trials = absl::flat_hash_map<int64_t, storage::TrialRecord>;

  History(StoreReader& store, SessionKey key) : store_(&store), key_(key) {}

  // A missing trial is NOT_FOUND, with the field "trial_id".
  absl::StatusOr<storage::TrialRecord> ReadTrial(int64_t id) const;

  // Returns the trial with its residuals, which are stored apart and which no other call reads.
  absl::StatusOr<v1::Trial> WithResiduals(v1::Trial trial) const;

  // Returns the trial's curve, which is empty if it has no measurement. That case reads nothing.
  absl::StatusOr<storage::Curve> ReadCurve(const v1::Trial& trial) const;

  // Returns the measurements in a trial's rows from `first_place` on. The trial's last measurement
  // may be in none of its rows.
  absl::StatusOr<storage::Curve> ReadKeptMeasurements(int64_t id, int64_t first_place) const;

  // Returns the ids of the last `count` trials that have measurements, newest first.
  absl::StatusOr<std::vector<int64_t>> ListMeasuredTrials(int64_t count) const {
    return store_->ListMeasuredTrials(key_, count);
  }

  // Reads all these trials with one query. A missing one is DATA_LOSS.
  absl::StatusOr<Trials> ReadTrials(const std::vector<int64_t>& ids) const;

  // Visits the trials after `after_id` in the order of their ids, until `visit` returns an error.
  absl::Status VisitTrials(int64_t after_id,
                           const std::function<absl::Status(const v1::Trial&)>& visit) const;

  absl::StatusOr<storage::Event> ReadEvent(int64_t revision) const;

  // Visits the events after `after_revision` in order, each with its revision.
  absl::Status VisitEvents(int64_t after_revision, const EventVisitor& visit) const;

 private:
  StoreReader* store_;
  SessionKey key_;
};

}  // namespace natgrad::server
