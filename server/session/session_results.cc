// The part of Session that takes in told and imported results.
#include <algorithm>
#include <utility>

#include "base/status_macros.h"
#include "core/support/stable_hash.h"
#include "server/session/progress/progress_recorder.h"
#include "server/session/session.h"
#include "server/session/session_receipts.h"
#include "server/spec/limits.h"

namespace natgrad::server {

// Every check that can refuse the call comes before its first change. The results are stored before
// a plan is computed, with an unfinished receipt, so that a repeated call gets the first
// acknowledgements.
absl::StatusOr<std::optional<v1::TellAndAskResponse>> Session::TellAndAsk(
    const v1::TellAndAskRequest& request, int count, PendingAsk& ask) {
  using Response = v1::TellAndAskResponse;
  NATGRAD_ASSIGN_OR_RETURN(const std::optional<storage::Receipt> first, FindReceipt(request));
  if (first) {
    NATGRAD_ASSIGN_OR_RETURN(ask.told, ResponseFromReceipt<Response>(*first, journal_));
    if (!first->unfinished()) return std::move(ask.told);
  }
  BeginCall();
  if (!ask.told) {
    NATGRAD_RETURN_IF_ERROR(CheckLabel("worker", request.worker()));
    NATGRAD_ASSIGN_OR_RETURN(CheckedResults batch,
                             ResultChecker(*search_, ledger_, journal_, status_).Check(request));
    NATGRAD_RETURN_IF_ERROR(PrepareCurves(batch));
    Apply(std::move(batch), *ask.told.emplace().mutable_acknowledgements());
  }
  Response& response = *ask.told;
  if (count > 0) {
    ExpireLeases();
    UpdateProgress();
    const PendingAsk::Next next = ask.Visit(*search_, ProposalsNeeded(count), planning_queue_);
    if (next == PendingAsk::Next::kWork) {
      ask.session_uid = uid_;
      std::optional<storage::Receipt> receipt;
      if (!first && !request.results().empty()) receipt = ReceiptOf(request, response);
      if (receipt) receipt->set_unfinished(true);
      Commit({}, std::move(receipt));
      return std::optional<Response>();
    }
    Lease(next == PendingAsk::Next::kLease ? count : 0, {request.worker(), request.renews()},
          response);
  }
  if (first) MarkChanged();  // A change is needed to replace the unfinished receipt.
  *response.mutable_progress() = UpdateProgress();
  Commit({}, ReceiptOf(request, response));
  return std::move(ask.told);
}

absl::StatusOr<v1::ImportTrialsResponse> Session::Import(const v1::ImportTrialsRequest& request) {
  using Response = v1::ImportTrialsResponse;
  return AnswerIdempotently<Response>(request, [&]() -> absl::StatusOr<Response> {
    last_import_ = now_;
    NATGRAD_ASSIGN_OR_RETURN(
        CheckedResults batch,
        ResultChecker(*search_, ledger_, journal_, status_).Check(request, known_results_));
    return ApplyImport(request, std::move(batch));
  });
}

absl::StatusOr<v1::ImportTrialsResponse> Session::ImportCopies(
    const v1::ImportTrialsRequest& request, KnownResults& known,
    std::optional<int> constraint_count) {
  using Response = v1::ImportTrialsResponse;
  return AnswerIdempotently<Response>(request, [&]() -> absl::StatusOr<Response> {
    storage::SessionStatus assumed = status_;
    if (constraint_count && !assumed.has_told_constraints()) {
      assumed.set_told_constraints(*constraint_count);
    }
    NATGRAD_ASSIGN_OR_RETURN(
        CheckedResults batch,
        ResultChecker(*search_, ledger_, journal_, assumed).Check(request, known));
    return ApplyImport(request, std::move(batch));
  });
}

absl::StatusOr<v1::ImportTrialsResponse> Session::ApplyImport(
    const v1::ImportTrialsRequest& request, CheckedResults batch) {
  NATGRAD_RETURN_IF_ERROR(PrepareCurves(batch));
  NATGRAD_RETURN_IF_ERROR(RetractImported(request, batch.results));
  // Only a trial with a value fixes the numbers of constraints and residuals for the session.
  const auto has_value = [](const CheckedResult& result) {
    const v1::Trial& trial = result.record.trial();
    return trial.state() == v1::TRIAL_STATE_COMPLETED && trial.has_value();
  };
  if (std::ranges::none_of(batch.results, has_value)) {
    batch.lengths = {.constraints = std::nullopt, .residuals = status_.told_residuals()};
  }
  if (ledger_.trials() == 0) {
    // The trials may come from a session with this seed, whose points would be drawn again.
    search_->Reseed(StableHash(batch.results.back().point));
    search_->SetBudget(status_);
  }
  v1::ImportTrialsResponse response;
  Apply(std::move(batch), *response.mutable_acknowledgements());
  *response.mutable_progress() = UpdateProgress();
  return response;
}

void Session::Apply(CheckedResults batch,
                    google::protobuf::RepeatedPtrField<v1::Acknowledgement>& answers) {
  if (batch.lengths.constraints) status_.set_told_constraints(*batch.lengths.constraints);
  status_.set_told_residuals(batch.lengths.residuals);
  const int64_t results = ledger_.results();
  for (CheckedResult& checked : batch.results) {
    const v1::Trial& trial = checked.record.trial();
    v1::Acknowledgement& answer = *answers.Add();
    answer.set_trial_id(checked.stopped_trial ? checked.stopped_trial->trial().id() : trial.id());
    answer.set_state(trial.state());
    answer.set_repeated(checked.effect == CheckedResult::Effect::kNone);
    answer.set_note(checked.note);
    if (checked.effect == CheckedResult::Effect::kInterrupt) {
      curves_.Forget(trial.id());
      answer.set_state(ledger_.Interrupt(trial.id(), trial.reason(), checked.killed, now_));
      if (answer.state() == v1::TRIAL_STATE_ABANDONED) NoteAbandoned(trial.id());
    } else if (checked.effect == CheckedResult::Effect::kFinish) {
      Finish(std::move(checked));
    }
    if (!answer.repeated()) CountEndedTrial(answer.state());
  }
  if (Milestones::MomentIsDue(results, ledger_.results())) {
    milestones_.NoteMoment(ledger_.results(), *search_);
  }
}

void Session::Finish(CheckedResult checked) {
  if (const storage::TrialRecord* open = ledger_.FindOpen(checked.record.trial().id())) {
    // ResultChecker has decoded this point before.
    checked.point = search_->codec().Decode(open->trial().params()).value();
  }
  v1::Trial& trial = *checked.record.mutable_trial();
  *trial.mutable_end_time() = ToProto(now_);
  *checked.record.mutable_elapsed() = status_.progress().elapsed();
  if (checked.replaces_curve) {
    curves_.Forget(trial.id());
    ledger_.EraseCurve(checked.record);
  }
  curves_.Finish(trial, *checked.measurements);
  if (checked.stopped_trial) ledger_.Amend(*checked.stopped_trial);
  if (trial.state() == v1::TRIAL_STATE_RETRACTED) {
    search_->NoteRetraction(trial.id());
  } else {
    ProgressRecorder recorder(*search_, status_, milestones_);
    search_->Observe(trial, checked.point);
    if (trial.stopped_early()) ++environment_.usage.trials_stopped_early;
    recorder.Record(checked.record, checked.point, ledger_.results() + 1,
                    checked.previous_state == v1::TRIAL_STATE_ABANDONED);
  }
  if (trial.imported() && trial.enqueued()) RefundDesign();
  ledger_.Finish(std::move(checked.record), checked.previous_state, now_);
}

void Session::CountEndedTrial(v1::TrialState state) {
  Usage& usage = environment_.usage;
  if (state == v1::TRIAL_STATE_COMPLETED) ++usage.completed_trials;
  if (state == v1::TRIAL_STATE_FAILED) ++usage.failed_trials;
  if (state == v1::TRIAL_STATE_ABANDONED) ++usage.abandoned_trials;
}

}  // namespace natgrad::server
