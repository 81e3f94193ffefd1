#include "server/store/sql_writes.h"

#include "absl/container/flat_hash_map.h"
#include "base/status_macros.h"

namespace natgrad::server {
namespace {

absl::Status DeleteSessionRows(SessionKey session, SqlWriter& from) {
  for (const char* sql :
       {"DELETE FROM sessions WHERE key = $1", "DELETE FROM statuses WHERE session = $1",
        "DELETE FROM snapshots WHERE session = $1", "DELETE FROM milestones WHERE session = $1"}) {
    NATGRAD_RETURN_IF_ERROR(from.Run(sql, {session}));
  }
  return absl::OkStatus();
}

absl::Status WriteAllButStatus(const Change& change, SqlWriter& to) {
  const SessionKey session = change.session;
  if (const auto& creation = change.creation) {
    NATGRAD_RETURN_IF_ERROR(
        to.Run("INSERT INTO sessions VALUES ($1, $2, $3, $4)",
               {session, creation->name.project, creation->name.id, Blob{creation->definition}}));
  }
  for (const TrialRow& trial : change.trials) {
    NATGRAD_RETURN_IF_ERROR(
        to.Run("INSERT INTO trials VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (session, id) "
               "DO UPDATE SET state = $3, open = $4, value = $5, body = $6",
               {session, trial.id, trial.state, int64_t{trial.open}, OrNull(trial.value),
                Blob{trial.body}}));
  }
  for (const AttachmentRow& attachment : change.attachments) {
    NATGRAD_RETURN_IF_ERROR(to.Run("INSERT INTO attachments VALUES ($1, $2, $3)",
                                   {session, attachment.trial_id, Blob{attachment.body}}));
  }
  for (const int64_t trial_id : change.erased_curves) {
    NATGRAD_RETURN_IF_ERROR(
        to.Run("DELETE FROM measurements WHERE session = $1 AND trial = $2", {session, trial_id}));
  }
  for (const MeasurementRow& row : change.measurements) {
    NATGRAD_RETURN_IF_ERROR(
        to.Run("INSERT INTO measurements VALUES ($1, $2, $3, $4) "
               "ON CONFLICT (session, trial, place) DO UPDATE SET body = $4",
               {session, row.trial_id, row.place, Blob{row.body}}));
  }
  if (const auto& event = change.event) {
    NATGRAD_RETURN_IF_ERROR(
        to.Run("INSERT INTO events VALUES ($1, $2, $3, $4)",
               {session, event->revision, OrNull(event->request_hash), Blob{event->body}}));
  }
  for (const MilestoneRow& milestone : change.milestones) {
    NATGRAD_RETURN_IF_ERROR(
        to.Run("INSERT INTO milestones VALUES ($1, $2, $3) "
               "ON CONFLICT (session, place) DO UPDATE SET body = $3",
               {session, milestone.place, Blob{milestone.body}}));
  }
  if (!change.snapshot) return absl::OkStatus();
  return to.PutSnapshot(session, Blob{*change.snapshot});
}

}  // namespace

absl::Status WriteChanges(std::span<const Change> changes, SqlWriter& to,
                          const std::function<absl::Status(SessionKey)>& purge) {
  absl::flat_hash_map<SessionKey, const StatusRow*> last_statuses;
  for (const Change& change : changes) {
    if (const auto& spent = change.spent_ids) {
      NATGRAD_RETURN_IF_ERROR(
          to.Run("INSERT INTO spent_ids VALUES ($1, $2, $3) "
                 "ON CONFLICT (project, id) DO UPDATE SET last_id = $3",
                 {spent->name.project, spent->name.id, spent->last_id}));
    }
    if (change.deletion) {
      last_statuses.erase(change.session);
      NATGRAD_RETURN_IF_ERROR(DeleteSessionRows(change.session, to));
      NATGRAD_RETURN_IF_ERROR(purge(change.session));
    } else {
      if (change.status) last_statuses[change.session] = &*change.status;
      NATGRAD_RETURN_IF_ERROR(WriteAllButStatus(change, to));
    }
  }
  for (const auto& [session, status] : last_statuses) {
    NATGRAD_RETURN_IF_ERROR(
        to.Run("INSERT INTO statuses VALUES ($1, $2, $3) "
               "ON CONFLICT (session) DO UPDATE SET state = $2, body = $3",
               {session, status->state, Blob{status->body}}));
  }
  return absl::OkStatus();
}

}  // namespace natgrad::server
