// The part of Session that takes back wrong results.
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/session/search/rebuilt_search.h"
#include "server/session/session.h"
#include "server/spec/limits.h"
#include "server/spec/results/retraction.h"

namespace natgrad::server {
namespace {

absl::Status CheckRetractionRequest(const v1::RetractTrialsRequest& request) {
  if (request.trial_ids().empty()) return FieldError("trial_ids", "is required");
  NATGRAD_RETURN_IF_ERROR(CheckSize("trial_ids", request.trial_ids_size(), kMaxBatch, "ids"));
  if (request.reason().empty()) return FieldError("reason", "is required");
  return CheckSize("reason", request.reason().size(), kMaxReasonBytes, "bytes");
}

// Reads the trial at a position in the request, and refuses one that has never had a result.
absl::StatusOr<storage::TrialRecord> ReadRetractable(const v1::RetractTrialsRequest& request,
                                                     int position, const History& history) {
  const int64_t id = request.trial_ids(position);
  const std::string field = absl::StrCat("trial_ids[", position, "]");
  absl::StatusOr<storage::TrialRecord> record = history.ReadTrial(id);
  if (absl::IsNotFound(record.status())) {
    return FieldError(field, absl::StrCat("the session has no trial ", id),
                      absl::StatusCode::kNotFound);
  }
  if (!record.ok()) return record;
  const v1::TrialState state = record->trial().state();
  if (state != v1::TRIAL_STATE_COMPLETED && state != v1::TRIAL_STATE_FAILED &&
      state != v1::TRIAL_STATE_RETRACTED) {
    return FieldError(field, absl::StrCat("trial ", id, " has no result to retract"),
                      absl::StatusCode::kFailedPrecondition);
  }
  return record;
}

}  // namespace

absl::StatusOr<v1::RetractTrialsResponse> Session::Retract(
    const v1::RetractTrialsRequest& request) {
  NATGRAD_RETURN_IF_ERROR(CheckRetractionRequest(request));
  NATGRAD_ASSIGN_OR_RETURN(const History history, journal_.AwaitHistory());
  BeginCall();
  v1::RetractTrialsResponse response;
  Retractions retractions;
  for (int i = 0; i < request.trial_ids_size(); ++i) {
    NATGRAD_ASSIGN_OR_RETURN(storage::TrialRecord record, ReadRetractable(request, i, history));
    const int64_t id = record.trial().id();
    const bool repeated =
        record.trial().state() == v1::TRIAL_STATE_RETRACTED || retractions.contains(id);
    if (!repeated) retractions[id] = {std::move(record), request.reason()};
    v1::Acknowledgement& answer = *response.add_acknowledgements();
    answer.set_trial_id(id);
    answer.set_state(v1::TRIAL_STATE_RETRACTED);
    answer.set_repeated(repeated);
  }
  NATGRAD_RETURN_IF_ERROR(ApplyRetractions(std::move(retractions), history));
  *response.mutable_progress() = UpdateProgress();
  Commit();
  return response;
}

absl::Status Session::RetractImported(const v1::ImportTrialsRequest& request,
                                      std::vector<CheckedResult>& results) {
  NATGRAD_ASSIGN_OR_RETURN(const History history, journal_.AwaitHistory());
  Retractions retractions;
  std::vector<v1::Trial*> added;  // The trials that the import adds, in the order of their ids.
  for (int i = 0; i < request.trials_size(); ++i) {
    const std::string& reason = request.trials(i).retraction();
    v1::Trial& trial = *results[i].record.mutable_trial();
    if (results[i].effect == CheckedResult::Effect::kFinish) added.push_back(&trial);
    bool is_retracted = retractions.contains(trial.id());
    if (trial.id() >= ledger_.next_id()) {
      v1::Trial& holder = *added[trial.id() - ledger_.next_id()];
      is_retracted = holder.state() == v1::TRIAL_STATE_RETRACTED;
      if (!is_retracted && !reason.empty()) MarkRetracted(reason, holder);
    } else if (!is_retracted && (!reason.empty() || status_.progress().retracted() > 0)) {
      NATGRAD_ASSIGN_OR_RETURN(storage::TrialRecord holder, history.ReadTrial(trial.id()));
      is_retracted = holder.trial().state() == v1::TRIAL_STATE_RETRACTED;
      if (!is_retracted && !reason.empty()) retractions[trial.id()] = {std::move(holder), reason};
    }
    // An entry's acknowledgement gives the state of the trial that holds its result.
    if (is_retracted || !reason.empty()) trial.set_state(v1::TRIAL_STATE_RETRACTED);
  }
  return ApplyRetractions(std::move(retractions), history);
}

absl::Status Session::ApplyRetractions(Retractions retractions, const History& history) {
  if (retractions.empty()) return absl::OkStatus();
  absl::flat_hash_set<int64_t> ids;
  for (const auto& [id, retraction] : retractions) ids.insert(id);
  NATGRAD_ASSIGN_OR_RETURN(RebuiltSearch rebuilt,
                           RebuildSearch(*search_, status_, ledger_, history, ids));
  search_ = std::move(rebuilt.search);
  status_ = std::move(rebuilt.status);
  milestones_ = std::move(rebuilt.milestones);
  for (auto& [id, retraction] : retractions) {
    ledger_.Retract(std::move(retraction.record), retraction.reason);
    search_->NoteRetraction(id);
  }
  return absl::OkStatus();
}

}  // namespace natgrad::server
