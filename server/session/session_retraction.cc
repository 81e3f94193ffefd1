// The part of Session that takes back wrong results.
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/session/curves/loaded_curves.h"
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

bool IsQueuedDesign(const v1::Trial& trial) {
  return trial.enqueued() && trial.state() == v1::TRIAL_STATE_QUEUED;
}

// Reads the trial at a position in the request, and refuses one that cannot be retracted.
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
      state != v1::TRIAL_STATE_RETRACTED && !IsQueuedDesign(record->trial())) {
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
  std::set<int64_t> designs;
  for (int i = 0; i < request.trial_ids_size(); ++i) {
    NATGRAD_ASSIGN_OR_RETURN(storage::TrialRecord record, ReadRetractable(request, i, history));
    const int64_t id = record.trial().id();
    const bool repeated = record.trial().state() == v1::TRIAL_STATE_RETRACTED ||
                          retractions.contains(id) || designs.contains(id);
    if (IsQueuedDesign(record.trial())) {
      designs.insert(id);
    } else if (!repeated) {
      retractions[id] = {std::move(record), request.reason()};
    }
    v1::Acknowledgement& answer = *response.add_acknowledgements();
    answer.set_trial_id(id);
    answer.set_state(v1::TRIAL_STATE_RETRACTED);
    answer.set_repeated(repeated);
  }
  NATGRAD_RETURN_IF_ERROR(ApplyRetractions(std::move(retractions), history));
  for (const int64_t id : designs) WithdrawDesign(id, request.reason());
  *response.mutable_progress() = UpdateProgress();
  Commit();
  return response;
}

absl::Status Session::RetractImported(const v1::ImportTrialsRequest& request,
                                      std::vector<CheckedResult>& results) {
  NATGRAD_ASSIGN_OR_RETURN(const History history, journal_.AwaitHistory());
  Retractions retractions;
  for (int i = 0; i < request.trials_size(); ++i) {
    const std::string& reason = request.trials(i).retraction();
    if (reason.empty()) continue;
    v1::Trial& trial = *results[i].record.mutable_trial();
    MarkRetracted(reason, trial);
    if (!results[i].retracts_holder) continue;
    NATGRAD_ASSIGN_OR_RETURN(storage::TrialRecord holder, history.ReadTrial(trial.id()));
    retractions.try_emplace(trial.id(), Retraction{std::move(holder), reason});
  }
  return ApplyRetractions(std::move(retractions), history);
}

absl::Status Session::ApplyRetractions(Retractions retractions, const History& history) {
  if (retractions.empty()) return absl::OkStatus();
  absl::flat_hash_set<int64_t> ids;
  for (const auto& [id, retraction] : retractions) ids.insert(id);
  NATGRAD_ASSIGN_OR_RETURN(RebuiltSearch rebuilt,
                           RebuildSearch(*search_, status_, ledger_, history, ids));
  if (curves_.has_referee()) {
    NATGRAD_ASSIGN_OR_RETURN(curves_,
                             LoadCurves(*rebuilt.search, rebuilt.status, ledger_, history, ids));
  }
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
