// Restores a single session.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "server/backup/parts.h"

namespace natgrad::backup {

// Where a copy comes from.
enum class Origin : uint8_t {
  // The original session may have continued after the backup, so workers may hold trials that the
  // copy does not know.
  kBackup,
  // The store of a server that has ended, so the copy has every trial that was handed out.
  kEndedServer,
};

// Writes one session into a store, and reads back each part to check it. The session is invisible
// until Finish, and destroying the copy before then deletes its rows.
class SessionCopy {
 public:
  // ALREADY_EXISTS if the name is taken.
  static absl::StatusOr<std::unique_ptr<SessionCopy>> Begin(const Head& head, server::Store& store);

  SessionCopy(const SessionCopy&) = delete;
  SessionCopy& operator=(const SessionCopy&) = delete;
  ~SessionCopy();

  // Stores a part that holds trials, attachments, measurements, events, milestones or the snapshot.
  absl::Status Add(const Part& part);
  absl::Status Finish(Origin origin);

 private:
  SessionCopy(Head head, server::Store& store);

  // Each write builds on the last, so none is stored after one was lost.
  server::WriteId Write(server::Change change);

  absl::Status AddTrials(const Trials& trials);
  absl::Status AddAttachments(const Attachments& attachments);
  absl::Status AddMeasurements(const Measurements& measurements);
  absl::Status AddEvents(const Events& events);
  absl::Status AddMilestones(const Milestones& milestones);
  absl::Status AddSnapshot(const std::string& snapshot);
  absl::Status Check(bool same, const char* what) const;

  const Head head_;
  // The copy gets a new key, because replicas' caches and the purge of deleted rows may still refer
  // to the original's.
  const server::SessionKey key_;
  // On a shared store the copy is one transaction.
  const std::unique_ptr<server::SessionTransaction> transaction_;
  server::StoreWriter& writer_;
  bool unfinished_ = false;
  server::WriteId last_write_ = 0;
  int64_t last_trial_ = -1;
  int64_t last_attachment_ = -1;
  server::MeasurementRow last_measurements_{.trial_id = -1};
  int64_t last_revision_ = -1;
};

// Whether `row` has the same definition and status as `head`.
bool IsSame(const server::SessionRow& row, const Head& head);

// Returns the session's id and project, for error messages.
std::string NameOf(const Head& head);

}  // namespace natgrad::backup
