#include "server/records/history.h"

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/spec/limits.h"

namespace natgrad::server {

absl::StatusOr<std::vector<v1::Trial>> ParseTrials(const std::vector<TrialRow>& rows) {
  std::vector<v1::Trial> trials;
  for (const TrialRow& row : rows) {
    NATGRAD_ASSIGN_OR_RETURN(auto record, ParseTrialRecord(row.body));
    trials.push_back(std::move(*record.mutable_trial()));
  }
  return trials;
}

absl::Status SessionNotFound(const std::string& id) {
  return FieldError("session_id", absl::StrCat("there is no session \"", id, "\""),
                    absl::StatusCode::kNotFound);
}

absl::StatusOr<SessionRow> ReadSessionRow(StoreReader& store, const SessionName& name) {
  NATGRAD_RETURN_IF_ERROR(CheckName("session_id", name.id));
  NATGRAD_ASSIGN_OR_RETURN(std::optional<SessionRow> row, store.FindSession(name));
  if (!row) return SessionNotFound(name.id);
  return *std::move(row);
}

absl::StatusOr<storage::TrialRecord> History::ReadTrial(int64_t id) const {
  NATGRAD_ASSIGN_OR_RETURN(const std::optional<TrialRow> row, store_->FindTrial(key_, id));
  if (row) return ParseTrialRecord(row->body);
  return FieldError("trial_id", absl::StrCat("the session has no trial ", id),
                    absl::StatusCode::kNotFound);
}

absl::StatusOr<v1::Trial> History::WithResiduals(v1::Trial trial) const {
  if (trial.residual_count() == 0) return trial;
  NATGRAD_ASSIGN_OR_RETURN(const std::optional<std::string> body,
                           store_->FindAttachment(key_, trial.id()));
  // Only the deletion of its session takes a trial's residuals away.
  if (!body)
    return FieldError("session_id", "the session was deleted", absl::StatusCode::kNotFound);
  NATGRAD_ASSIGN_OR_RETURN(auto residuals, ParseStored<storage::Residuals>(*body));
  if (residuals.values_size() != trial.residual_count()) {
    return absl::DataLossError(absl::StrCat("the residuals of trial ", trial.id(), " are damaged"));
  }
  trial.mutable_residuals()->Swap(residuals.mutable_values());
  return trial;
}

absl::StatusOr<storage::Curve> History::ReadCurve(const v1::Trial& trial) const {
  if (!trial.has_last_measurement()) return storage::Curve();
  NATGRAD_ASSIGN_OR_RETURN(storage::Curve curve, ReadKeptMeasurements(trial.id(), 0));
  const v1::Measurement& last = trial.last_measurement();
  if (curve.steps().empty() || last.step() > *curve.steps().rbegin()) {
    curve.add_steps(last.step());
    curve.add_values(last.value());
  }
  return curve;
}

absl::StatusOr<storage::Curve> History::ReadKeptMeasurements(int64_t id,
                                                             int64_t first_place) const {
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<MeasurementRow> rows,
                           store_->FindMeasurements(key_, id, first_place));
  storage::Curve curve;
  for (const MeasurementRow& row : rows) {
    NATGRAD_ASSIGN_OR_RETURN(const auto stretch, ParseStored<storage::Curve>(row.body));
    if (stretch.steps_size() != stretch.values_size()) {
      return absl::DataLossError(absl::StrCat("the measurements of trial ", id, " are damaged"));
    }
    curve.MergeFrom(stretch);
  }
  return curve;
}

absl::StatusOr<History::Trials> History::ReadTrials(const std::vector<int64_t>& ids) const {
  Trials trials;
  if (ids.empty()) return trials;
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<TrialRow> rows, store_->FindTrials(key_, ids));
  for (const TrialRow& row : rows) {
    NATGRAD_ASSIGN_OR_RETURN(trials[row.id], ParseTrialRecord(row.body));
  }
  for (const int64_t id : ids) {
    if (!trials.contains(id)) return absl::DataLossError(absl::StrCat("trial ", id, " is missing"));
  }
  return trials;
}

absl::Status History::VisitTrials(
    int64_t after_id, const std::function<absl::Status(const v1::Trial&)>& visit) const {
  for (bool more = true; more;) {
    NATGRAD_ASSIGN_OR_RETURN(const Page<TrialRow> page,
                             store_->ListTrials(key_, after_id, {}, {kMaxPageSize, kMaxPageBytes}));
    for (const TrialRow& row : page.rows) {
      NATGRAD_ASSIGN_OR_RETURN(const auto record, ParseTrialRecord(row.body));
      NATGRAD_RETURN_IF_ERROR(visit(record.trial()));
      after_id = row.id;
    }
    more = page.more;
  }
  return absl::OkStatus();
}

absl::StatusOr<storage::Event> History::ReadEvent(int64_t revision) const {
  NATGRAD_ASSIGN_OR_RETURN(const Page<EventRow> page,
                           store_->ListEvents(key_, revision - 1, {.rows = 1}));
  if (page.rows.empty())
    return absl::DataLossError(absl::StrCat("event ", revision, " is missing"));
  return ParseStored<storage::Event>(page.rows.front().body);
}

absl::Status History::VisitEvents(int64_t after_revision, const EventVisitor& visit) const {
  for (bool more = true; more;) {
    NATGRAD_ASSIGN_OR_RETURN(
        const Page<EventRow> page,
        store_->ListEvents(key_, after_revision, {kMaxPageSize, kMaxPageBytes}));
    for (const EventRow& row : page.rows) {
      NATGRAD_ASSIGN_OR_RETURN(const auto event, ParseStored<storage::Event>(row.body));
      NATGRAD_ASSIGN_OR_RETURN(const bool go_on, visit(row.revision, event));
      if (!go_on) return absl::OkStatus();
      after_revision = row.revision;
    }
    more = page.more;
  }
  return absl::OkStatus();
}

}  // namespace natgrad::server
