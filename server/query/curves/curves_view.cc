#include "server/query/curves/curves_view.h"

#include <algorithm>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/records/history.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// With more open trials than this, they are not read to find the running ones, and the newest
// curves stand for those. The count was not tuned; it bounds the cost of the call.
constexpr int64_t kMostOpenTrialsToRead = 1'000;

// Returns the ids of the running trials that have measurements, newest first.
absl::StatusOr<std::vector<int64_t>> ListRunningCurves(StoreReader& store, SessionKey key,
                                                       const v1::Progress& progress) {
  std::vector<int64_t> ids;
  if (progress.running() == 0 || progress.running() + progress.queued() > kMostOpenTrialsToRead) {
    return ids;
  }
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<TrialRow> rows, store.ListOpenTrials(key));
  for (const TrialRow& row : rows) {
    if (row.state != v1::TRIAL_STATE_RUNNING) continue;
    NATGRAD_ASSIGN_OR_RETURN(const auto record, ParseTrialRecord(row.body));
    if (record.trial().has_last_measurement()) ids.push_back(row.id);
  }
  std::ranges::sort(ids, std::greater());
  return ids;
}

// Chooses the trials for a request that names none, and returns their ids in order.
absl::StatusOr<std::vector<int64_t>> ChooseCurves(StoreReader& store, SessionKey key,
                                                  const v1::Progress& progress) {
  NATGRAD_ASSIGN_OR_RETURN(std::vector<int64_t> newest, store.ListMeasuredTrials(key, kMaxCurves));
  std::set<int64_t> chosen;
  if (newest.size() == kMaxCurves) {
    const int64_t best = progress.best_trial_id();
    NATGRAD_ASSIGN_OR_RETURN(const auto rows_of_best, store.FindMeasurements(key, best, 0));
    if (!rows_of_best.empty()) chosen.insert(best);
    NATGRAD_ASSIGN_OR_RETURN(const auto running, ListRunningCurves(store, key, progress));
    newest.insert(newest.begin(), running.begin(), running.end());
  }
  for (const int64_t id : newest) {
    if (chosen.size() < kMaxCurves) chosen.insert(id);
  }
  return std::vector<int64_t>(chosen.begin(), chosen.end());
}

// Takes at most `most` measurements, or all if that is zero, at even distances in the list.
v1::Curve ViewCurve(const v1::Trial& trial, const storage::Curve& stored, int most) {
  v1::Curve curve;
  const int size = stored.steps_size();
  const int count = most == 0 ? size : std::min(size, most);
  for (int i = 0; i < count; ++i) {
    const int index = i * (size - 1) / std::max(count - 1, 1);
    curve.add_steps(stored.steps(index));
    curve.add_values(stored.values(index));
  }
  curve.set_trial_id(trial.id());
  curve.set_state(trial.state());
  curve.set_stopped_early(trial.stopped_early());
  curve.set_feasible(trial.feasible());
  if (trial.has_value()) curve.set_value(trial.value());
  if (trial.has_estimated_value()) curve.set_estimated_value(trial.estimated_value());
  curve.set_worker(trial.worker());
  if (trial.has_start_time()) *curve.mutable_start_time() = trial.start_time();
  return curve;
}

absl::Status CheckCurvesRequest(const SessionRow& row, const v1::GetCurvesRequest& request) {
  NATGRAD_RETURN_IF_ERROR(CheckSize("trial_ids", request.trial_ids_size(), kMaxCurves, "ids"));
  if (const int most = request.max_measurements(); most < 0 || most == 1) {
    return FieldError("max_measurements", absl::StrCat("is ", most, "; it must be at least 2"));
  }
  if (request.session_uid().empty()) return absl::OkStatus();
  NATGRAD_ASSIGN_OR_RETURN(const auto definition, ParseStored<storage::Definition>(row.definition));
  return RequireSameUid(UidOf(definition), request.session_uid());
}

}  // namespace

absl::StatusOr<v1::Curves> ReadCurves(StoreReader& store, const SessionRow& row,
                                      const v1::GetCurvesRequest& request) {
  NATGRAD_RETURN_IF_ERROR(CheckCurvesRequest(row, request));
  NATGRAD_ASSIGN_OR_RETURN(const auto status, ParseStored<storage::SessionStatus>(row.status.body));
  std::vector<int64_t> ids(request.trial_ids().begin(), request.trial_ids().end());
  if (ids.empty()) {
    NATGRAD_ASSIGN_OR_RETURN(ids, ChooseCurves(store, row.key, status.progress()));
  }
  v1::Curves curves;
  *curves.mutable_progress() = status.progress();
  const History history(store, row.key);
  // One trial at a time, since each comes with its point, which may take megabytes.
  for (const int64_t id : ids) {
    const absl::StatusOr<storage::TrialRecord> record = history.ReadTrial(id);
    if (absl::IsNotFound(record.status())) {
      if (request.trial_ids().empty()) return SessionNotFound(row.id);
      return FieldError(absl::StrCat("trial_ids[", curves.curves_size(), "]"),
                        absl::StrCat("the session has no trial ", id), absl::StatusCode::kNotFound);
    }
    NATGRAD_RETURN_IF_ERROR(record.status());
    NATGRAD_ASSIGN_OR_RETURN(const storage::Curve stored, history.ReadCurve(record->trial()));
    *curves.add_curves() = ViewCurve(record->trial(), stored, request.max_measurements());
  }
  return curves;
}

}  // namespace natgrad::server
