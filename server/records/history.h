// Typed reads of what a store holds. They take no session's lock.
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

// NOT_FOUND names the field "session_id".
absl::StatusOr<SessionRow> ReadSessionRow(StoreReader& store, const SessionName& name);

// The past of one session.
class History {
 public:
  // Returns whether to go on to the next event.
  using EventVisitor = std::function<absl::StatusOr<bool>(int64_t, const storage::Event&)>;

  using Trials = absl::flat_hash_map<int64_t, storage::TrialRecord>;

  History(StoreReader& store, SessionKey key) : store_(&store), key_(key) {}

  // NOT_FOUND names the field "trial_id".
  absl::StatusOr<storage::TrialRecord> ReadTrial(int64_t id) const;

  // Residuals are stored apart from their trial, and no other call reads them.
  absl::StatusOr<v1::Trial> WithResiduals(v1::Trial trial) const;

  // With one read of the store. All must exist.
  absl::StatusOr<Trials> ReadTrials(const std::vector<int64_t>& ids) const;

  // In the order of their ids, until `visit` fails.
  absl::Status VisitTrials(int64_t after_id,
                           const std::function<absl::Status(const v1::Trial&)>& visit) const;

  absl::StatusOr<storage::Event> ReadEvent(int64_t revision) const;

  // In order, with their revisions.
  absl::Status VisitEvents(int64_t after_revision, const EventVisitor& visit) const;

 private:
  StoreReader* store_;
  SessionKey key_;
};

}  // namespace natgrad::server
