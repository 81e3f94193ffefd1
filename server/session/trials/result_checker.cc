#include "server/session/trials/result_checker.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/records/withdrawn_design.h"
#include "server/session/trials/stop_answers.h"
#include "server/spec/limits.h"
#include "server/spec/results/retraction.h"

namespace natgrad::server {
namespace {

bool HasResult(const v1::Trial& trial) {
  return trial.state() == v1::TRIAL_STATE_COMPLETED || trial.state() == v1::TRIAL_STATE_FAILED;
}

bool IsSameOutcome(const Outcome& first, const Outcome& second) {
  return first.failed == second.failed && first.value == second.value &&
         first.other_values == second.other_values && first.constraints == second.constraints &&
         first.gradient == second.gradient && first.residuals == second.residuals &&
         first.pieces == second.pieces;
}

bool HaveSameMetrics(const v1::Trial& first, const v1::Trial& second) {
  const auto is_in_second = [&second](const auto& metric) {
    const auto found = second.metrics().find(metric.first);
    return found != second.metrics().end() &&
           (found->second == metric.second ||
            (std::isnan(found->second) && std::isnan(metric.second)));
  };
  return first.metrics_size() == second.metrics_size() &&
         std::all_of(first.metrics().begin(), first.metrics().end(), is_in_second);
}

}  // namespace

absl::Status CheckTicket(const std::string& ticket, const v1::Trial& trial) {
  if (ticket.empty() || ticket == trial.ticket()) return absl::OkStatus();
  return FieldError("ticket",
                    absl::StrCat("is not that of trial ", trial.id(),
                                 ": the session was replaced or put back since it was handed out"),
                    absl::StatusCode::kNotFound);
}

ResultChecker::ResultChecker(const Search& search, const Ledger& ledger, const Journal& journal,
                             const storage::SessionStatus& status)
    : search_(search),
      ledger_(ledger),
      journal_(journal),
      has_retracted_(status.progress().retracted() > 0) {
  if (status.has_told_constraints()) lengths_.constraints = status.told_constraints();
  lengths_.residuals = status.told_residuals();
}

absl::StatusOr<CheckedResults> ResultChecker::Check(const v1::TellAndAskRequest& request) {
  NATGRAD_RETURN_IF_ERROR(CheckSize("results", request.results_size(), kMaxBatch, "results"));
  std::vector<CheckedResult> results;
  absl::flat_hash_set<int64_t> ids;
  for (const v1::Result& result : request.results()) {
    absl::StatusOr<CheckedResult> checked =
        ids.insert(result.trial_id()).second
            ? CheckTold(result)
            : FieldError("trial_id", absl::StrCat(result.trial_id(), " is in this call twice"));
    if (!checked.ok())
      return Within(absl::StrCat("results[", results.size(), "]"), checked.status());
    DropUnneededPoint(*checked);
    if (!request.worker().empty()) checked->record.mutable_trial()->set_worker(request.worker());
    results.push_back(*std::move(checked));
  }
  return CheckedResults{std::move(results), lengths_};
}

absl::StatusOr<Verdict> ResultChecker::Judge(const v1::Result& result, const Point& point,
                                             bool retracted) {
  ToldLengths any_lengths;
  return JudgeResult(search_.goal(), search_.codec(), point, result,
                     retracted ? any_lengths : lengths_);
}

void ResultChecker::ApplyVerdict(Verdict verdict, CheckedResult& checked) {
  v1::Trial& trial = *checked.record.mutable_trial();
  // A trial without a result has no metrics, so they can be swapped in, which is far quicker than
  // merging many.
  trial.mutable_metrics()->swap(*verdict.trial.mutable_metrics());
  trial.clear_reason();
  trial.clear_derived();
  trial.MergeFrom(verdict.trial);
  checked.effect = CheckedResult::Effect::kFinish;
  checked.note = verdict.note;
}

absl::StatusOr<Verdict> ResultChecker::JudgeKilledTooOften(const std::string& last_reason,
                                                           const Point& point) {
  v1::Result failure;
  failure.set_failure_kind(v1::FAILURE_KIND_KILLED);
  // The reason must stay within its limit, so that a fork can import it.
  const std::string prefix = absl::StrCat("killed ", kMaxKills, " times, last: ");
  const bool fits = prefix.size() + last_reason.size() <= kMaxReasonBytes;
  failure.set_failure(fits ? prefix + last_reason : last_reason);
  NATGRAD_ASSIGN_OR_RETURN(Verdict verdict, Judge(failure, point, /*retracted=*/false));
  verdict.note = absl::StrCat("its evaluation was killed ", kMaxKills,
                              " times, which counts as a failure of this point");
  return verdict;
}

absl::StatusOr<CheckedResult> ResultChecker::CheckTold(const v1::Result& result) {
  CheckedResult checked;
  NATGRAD_ASSIGN_OR_RETURN(checked.record, ReadTrial(result.trial_id()));
  v1::Trial& trial = *checked.record.mutable_trial();
  checked.previous_state = trial.state();
  checked.measurements = &result.measurements();
  NATGRAD_RETURN_IF_ERROR(CheckTicket(result.ticket(), trial));
  NATGRAD_ASSIGN_OR_RETURN(checked.point, search_.codec().Decode(trial.params()));
  const int attempt = result.attempt() == 0 ? trial.attempt() : result.attempt();

  if (result.has_interruption()) {
    NATGRAD_RETURN_IF_ERROR(CheckCurveOfResult(result));
    NATGRAD_RETURN_IF_ERROR(
        CheckSize("interruption", result.interruption().size(), kMaxReasonBytes, "bytes"));
    if (attempt != trial.attempt() || trial.state() != v1::TRIAL_STATE_RUNNING) return checked;
    if (result.killed() && checked.record.kills() + 1 >= kMaxKills) {
      NATGRAD_ASSIGN_OR_RETURN(Verdict verdict,
                               JudgeKilledTooOften(result.interruption(), checked.point));
      ApplyVerdict(std::move(verdict), checked);
    } else {
      checked.effect = CheckedResult::Effect::kInterrupt;
      checked.killed = result.killed();
      trial.set_reason(result.interruption());
    }
    return checked;
  }

  if (IsWithdrawnDesign(trial)) {
    return absl::AlreadyExistsError(
        absl::StrCat("trial ", trial.id(), " was retracted without a result: ", trial.reason()));
  }
  NATGRAD_ASSIGN_OR_RETURN(Verdict verdict, JudgeTold(result, checked));
  if (HasResult(trial) || trial.state() == v1::TRIAL_STATE_RETRACTED) {
    NATGRAD_RETURN_IF_ERROR(CheckSecondResult(result, std::move(verdict), checked));
    return checked;
  }
  ApplyVerdict(std::move(verdict), checked);
  // A repeat of this result must not pass for a full one, even if it lacks the mark.
  if (trial.stopped_early()) RememberAnswer(attempt, /*stop=*/true, checked.record);
  checked.replaces_curve = attempt != trial.attempt() && trial.has_last_measurement();
  return checked;
}

absl::StatusOr<Verdict> ResultChecker::JudgeTold(const v1::Result& result,
                                                 const CheckedResult& checked) {
  const storage::TrialRecord& record = checked.record;
  const bool retracted = record.trial().state() == v1::TRIAL_STATE_RETRACTED;
  // A failure of the kind NOT_FINITE leaves the verdict to its numbers, here or in a later fork.
  const bool is_plain_failure =
      result.has_failure() && result.failure_kind() != v1::FAILURE_KIND_NOT_FINITE;
  if (result.has_stopped_early() || is_plain_failure || !WasToldToStop(record, result.attempt())) {
    return Judge(result, checked.point, retracted);
  }
  v1::Result stopped = result;
  if (result.has_failure()) {
    stopped.clear_failure();
    stopped.clear_failure_kind();
  }
  stopped.set_stopped_early(true);
  NATGRAD_ASSIGN_OR_RETURN(Verdict verdict, Judge(stopped, checked.point, retracted));
  // A caller that has just been told to stop needs no note. This one may never have been.
  if (result.attempt() == 0 && !WasToldToStop(record, record.trial().attempt())) {
    verdict.note =
        "an earlier attempt was told to stop, so the result counts as stopped early; if it is a "
        "full one, tell it again with stopped_early set to false";
  }
  return verdict;
}

absl::Status ResultChecker::CheckSecondResult(const v1::Result& result, Verdict verdict,
                                              CheckedResult& checked) {
  const v1::Trial& trial = checked.record.trial();
  if (verdict.trial.stopped_early()) {
    if (trial.stopped_early() && HaveSameMetrics(trial, verdict.trial)) return absl::OkStatus();
    if (WasToldToStop(checked.record, result.attempt())) {
      checked.note = "it has a result already, so this one, which was stopped early, is not stored";
      return absl::OkStatus();
    }
  } else if (verdict.trial.has_value() && trial.stopped_early()) {
    if (const int64_t id = checked.record.full_result_id(); id != 0) {
      NATGRAD_ASSIGN_OR_RETURN(const storage::TrialRecord holder, ReadTrial(id));
      return RequireSameResult(holder.trial(), verdict.trial, checked.point);
    }
    if (trial.state() != v1::TRIAL_STATE_RETRACTED) {
      AddFullResult(std::move(verdict), checked);
      return absl::OkStatus();
    }
  }
  checked.note = verdict.note;
  return RequireSameResult(trial, verdict.trial, checked.point);
}

absl::Status ResultChecker::RequireSameResult(const v1::Trial& trial, const v1::Trial& told,
                                              const Point& point) const {
  NATGRAD_ASSIGN_OR_RETURN(const History history, journal_.AwaitHistory());
  NATGRAD_ASSIGN_OR_RETURN(const v1::Trial stored,
                           history.WithResiduals(BeforeRetraction(search_.goal(), trial)));
  if (!stored.stopped_early() && !told.stopped_early() &&
      IsSameOutcome(search_.OutcomeOf(stored, point), search_.OutcomeOf(told, point))) {
    return absl::OkStatus();
  }
  const std::string result_text = trial.state() == v1::TRIAL_STATE_RETRACTED
                                      ? "a result that was retracted: " + trial.reason()
                                      : DescribeResult(trial);
  return absl::AlreadyExistsError(
      absl::StrCat("trial ", trial.id(), " has already finished with ", result_text));
}

// The stopped trial must stay as it is, since a replay reads what the search was told from it.
void ResultChecker::AddFullResult(Verdict verdict, CheckedResult& checked) {
  storage::TrialRecord& stopped = checked.stopped_trial.emplace(std::exchange(checked.record, {}));
  checked.previous_state = v1::TRIAL_STATE_UNSPECIFIED;
  ApplyVerdict(std::move(verdict), checked);
  v1::Trial& added = *checked.record.mutable_trial();
  added.set_id(ledger_.next_id() + added_trials_++);
  added.set_imported(true);
  *added.mutable_params() = stopped.trial().params();
  stopped.set_full_result_id(added.id());
  checked.note =
      absl::StrCat("it was stopped early, so this full result is stored as trial ", added.id());
}

// Drops the copy of the point wherever it is not needed. The ledger has the points of open trials,
// and a batch of copies would take twice their memory again.
void ResultChecker::DropUnneededPoint(CheckedResult& checked) const {
  v1::Trial& trial = *checked.record.mutable_trial();
  if (checked.effect == CheckedResult::Effect::kFinish && ledger_.FindOpen(trial.id()) == nullptr) {
    return;
  }
  checked.point = Point();
  Params().swap(*trial.mutable_params());
}

absl::StatusOr<storage::TrialRecord> ResultChecker::ReadTrial(int64_t id) const {
  if (id == 0) return FieldError("trial_id", "is required");
  if (const storage::TrialRecord* open = ledger_.FindOpen(id)) return *open;
  NATGRAD_ASSIGN_OR_RETURN(const History history, journal_.AwaitHistory());
  return history.ReadTrial(id);
}

}  // namespace natgrad::server
