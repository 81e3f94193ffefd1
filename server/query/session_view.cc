#include "server/query/session_view.h"

#include "base/status_macros.h"
#include "server/query/limit_list.h"
#include "server/records/history.h"
#include "server/records/nearest_trial.h"
#include "server/spec/proto_time.h"

namespace natgrad::server {

absl::StatusOr<v1::Session> ViewSession(StoreReader& store, const SessionRow& row) {
  NATGRAD_ASSIGN_OR_RETURN(auto definition, ParseStored<storage::Definition>(row.definition));
  NATGRAD_ASSIGN_OR_RETURN(auto status, ParseStored<storage::SessionStatus>(row.status.body));
  const History history(store, row.key);
  NATGRAD_RETURN_IF_ERROR(AddMissingLimitRecord(definition.spec(), history, status));
  v1::Session session;
  session.set_id(row.id);
  session.set_uid(UidOf(definition));
  session.mutable_spec()->Swap(definition.mutable_spec());
  session.set_chosen_algorithm(definition.chosen_algorithm());
  *session.mutable_create_time() = definition.create_time();
  *session.mutable_budget() = status.budget();
  if (status.has_declared_budget()) *session.mutable_declared_budget() = status.declared_budget();
  if (status.has_function()) *session.mutable_function() = status.function();
  *session.mutable_labels() = status.labels();
  session.set_paused(status.paused());
  session.set_unfinished_fork_of(status.unfinished_fork_of());
  *session.mutable_progress() = status.progress();
  *session.mutable_update_time() = status.update_time();
  if (status.has_lease_expire_time()) {
    *session.mutable_lease_expire_time() = status.lease_expire_time();
  } else if (status.progress().running() > 0) {
    // Storage format 1 did not keep this time. No lease was given or renewed after the last change.
    *session.mutable_lease_expire_time() =
        ToProto(FromProto(status.update_time()) + FromProto(session.spec().lease_duration()));
  }
  const int64_t best_id = status.progress().best_trial_id();
  if (const int64_t id = best_id != 0 ? best_id : status.progress().nearest_trial_id(); id != 0) {
    absl::StatusOr<storage::TrialRecord> record = history.ReadTrial(id);
    // The session was deleted after its row was read.
    if (absl::IsNotFound(record.status())) return SessionNotFound(row.id);
    NATGRAD_RETURN_IF_ERROR(record.status());
    v1::Trial* shown =
        best_id != 0 ? session.mutable_best_trial() : session.mutable_nearest_trial();
    shown->Swap(record->mutable_trial());
    ListLimits(status.limit_record(), session);
  }
  return session;
}

}  // namespace natgrad::server
