// The part of Session that takes in measurements, and tells hopeless trials to stop.
#include <algorithm>
#include <utility>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/session/curves/loaded_curves.h"
#include "server/session/session.h"
#include "server/session/trials/stop_answers.h"
#include "server/spec/results/measurements.h"

namespace natgrad::server {
namespace {

// A trial's row holds its point. With more variables than this, the row would cost far more than
// the measurement that is stored, so it is written only as often as the lease needs. The count was
// not tuned.
constexpr int kMostVariablesToRewrite = 500;

// The reasons are fixed, so that a repeated report gets the same answer.
constexpr char kHopeless[] = "its curve shows that it is unlikely to beat the best trial";
constexpr char kHasResult[] = "it has a result already";

absl::Status CheckReport(const v1::ReportMeasurementsRequest& request) {
  if (request.trial_id() == 0) return FieldError("trial_id", "is required");
  if (request.attempt() < 0) return FieldError("attempt", "must not be negative");
  if (request.measurements().empty()) return FieldError("measurements", "is required");
  return CheckMeasurements(request.measurements());
}

v1::ReportMeasurementsResponse AnswerToReport(bool stop, const char* reason, bool lost) {
  v1::ReportMeasurementsResponse response;
  response.set_stop(stop);
  if (stop) response.set_reason(reason);
  response.set_lost(lost);
  return response;
}

}  // namespace

absl::StatusOr<v1::ReportMeasurementsResponse> Session::Report(
    const v1::ReportMeasurementsRequest& request) {
  NATGRAD_RETURN_IF_ERROR(CheckReport(request));
  const storage::TrialRecord* record = ledger_.FindOpen(request.trial_id());
  if (record == nullptr) return AnswerEndedTrial(request);
  const v1::Trial& trial = record->trial();
  NATGRAD_RETURN_IF_ERROR(CheckTicket(request.ticket(), trial));
  const int attempt = request.attempt() == 0 ? trial.attempt() : request.attempt();
  bool stop = WasToldToStop(*record, attempt);
  if (!Ledger::IsHeld(*record, attempt)) return AnswerToReport(stop, kHopeless, /*lost=*/true);
  NATGRAD_RETURN_IF_ERROR(PrepareCurve(trial));

  BeginCall();
  const int added = curves_.Extend(trial, request.measurements());
  environment_.usage.measurements += added;
  if (added > 0) stop = ShouldStop(trial);
  const bool is_small = search_->codec().space().size() <= kMostVariablesToRewrite;
  ledger_.NoteReport(trial.id(),
                     {.last = curves_.LastMeasurement(trial.id()),
                      .stop = stop,
                      .store_now = curves_.has_rows() && is_small},
                     now_);
  UpdateProgress();
  Commit();
  return AnswerToReport(stop, kHopeless, /*lost=*/false);
}

absl::StatusOr<v1::ReportMeasurementsResponse> Session::AnswerEndedTrial(
    const v1::ReportMeasurementsRequest& request) {
  NATGRAD_ASSIGN_OR_RETURN(const History history, journal_.AwaitHistory());
  NATGRAD_ASSIGN_OR_RETURN(storage::TrialRecord record, history.ReadTrial(request.trial_id()));
  const v1::Trial& trial = record.trial();
  NATGRAD_RETURN_IF_ERROR(CheckTicket(request.ticket(), trial));
  const int attempt = request.attempt() == 0 ? trial.attempt() : request.attempt();
  if (trial.state() == v1::TRIAL_STATE_ABANDONED) {
    if (attempt == trial.attempt()) {
      return ExtendAbandonedCurve(std::move(record), request.measurements());
    }
    return AnswerToReport(WasToldToStop(record, attempt), kHopeless, /*lost=*/true);
  }
  // The answer is remembered here too, or the partial value that the worker then tells could pass
  // for the full result of a trial that was stopped early.
  if (attempt <= trial.attempt() && RememberAnswer(attempt, /*stop=*/true, record)) {
    BeginCall();
    ledger_.Amend(record);
    UpdateProgress();
    Commit();
  }
  return AnswerToReport(/*stop=*/true, kHasResult, /*lost=*/true);
}

// The last attempt of an abandoned trial may still be running, as a cluster's job does while its
// controller is away. Its late result counts, so its curve must be whole. No lease says when that
// attempt is gone, so the curve is read for each report and not held in memory.
absl::StatusOr<v1::ReportMeasurementsResponse> Session::ExtendAbandonedCurve(
    storage::TrialRecord record, const Measurements& measurements) {
  v1::Trial& trial = *record.mutable_trial();
  NATGRAD_RETURN_IF_ERROR(PrepareCurve(trial));
  BeginCall();
  if (const int added = curves_.Extend(trial, measurements); added > 0) {
    environment_.usage.measurements += added;
    *trial.mutable_last_measurement() = curves_.LastMeasurement(trial.id());
    RememberAnswer(trial.attempt(), ShouldStop(trial), record);
    ledger_.Amend(record);
  }
  curves_.Forget(trial.id());
  UpdateProgress();
  Commit();
  return AnswerToReport(WasToldToStop(record, trial.attempt()), kHopeless, /*lost=*/false);
}

// The user wants an enqueued point's value, and a noisy search the value of a repeat, however poor.
bool Session::ShouldStop(const v1::Trial& trial) const {
  if (!stop_early_ || trial.enqueued() || !curves_.IsHopeless(trial.id())) return false;
  if (!search_->noisy()) return true;
  const absl::StatusOr<Point> point = search_->codec().Decode(trial.params());
  return point.ok() && !search_->best_keeper().HasValueAt(*point);
}

void Session::StoreReports() {
  if (!ledger_.has_unstored_reports()) return;
  BeginCall();
  ledger_.StoreReports(now_, Ledger::Reports::kAll);
  UpdateProgress();
  Commit();
}

absl::Status Session::PrepareCurve(const v1::Trial& trial) {
  // The first result with constraints changes what the referee must allow for.
  const bool has_referee =
      curves_.has_referee() && curves_.settings().limited == HasLimits(search_->goal(), status_);
  if (has_referee && curves_.Knows(trial)) return absl::OkStatus();
  NATGRAD_ASSIGN_OR_RETURN(const History history, journal_.AwaitHistory());
  if (!has_referee) {
    NATGRAD_ASSIGN_OR_RETURN(curves_, LoadCurves(*search_, status_, ledger_, history));
  }
  return curves_.Knows(trial) ? absl::OkStatus() : curves_.Read(trial, history);
}

absl::Status Session::PrepareCurves(const CheckedResults& batch) {
  for (const CheckedResult& checked : batch.results) {
    if (checked.effect != CheckedResult::Effect::kFinish) continue;
    const v1::Trial& trial = checked.record.trial();
    if (trial.stopped_early() || trial.has_last_measurement() || !checked.measurements->empty()) {
      NATGRAD_RETURN_IF_ERROR(PrepareCurve(trial));
    }
  }
  return absl::OkStatus();
}

}  // namespace natgrad::server
