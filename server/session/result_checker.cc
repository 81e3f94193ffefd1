#include "server/session/result_checker.h"

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/session/limits.h"

namespace natgrad::server {
namespace {

bool HasResult(const v1::Trial& trial) {
  return trial.state() == v1::TRIAL_STATE_COMPLETED || trial.state() == v1::TRIAL_STATE_FAILED;
}

void Adopt(const Verdict& verdict, CheckedResult& checked) {
  v1::Trial& trial = *checked.record.mutable_trial();
  trial.clear_reason();
  trial.MergeFrom(verdict.trial);
  checked.effect = CheckedResult::Effect::kFinish;
  checked.note = verdict.note;
}

}  // namespace

ResultChecker::ResultChecker(const Search& search, const Ledger& ledger, const Journal& journal,
                             const storage::SessionStatus& status)
    : search_(search), ledger_(ledger), journal_(journal) {
  if (status.has_told_constraints()) told_constraints_ = status.told_constraints();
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
    if (!request.worker().empty()) checked->record.mutable_trial()->set_worker(request.worker());
    results.push_back(*std::move(checked));
  }
  return CheckedResults{std::move(results), told_constraints_};
}

absl::StatusOr<CheckedResults> ResultChecker::Check(const v1::ImportTrialsRequest& request) {
  if (request.trials().empty()) return FieldError("trials", "is required");
  NATGRAD_RETURN_IF_ERROR(CheckSize("trials", request.trials_size(), kMaxBatch, "trials"));
  // Packed bits take 64 times as much room in memory as in the request.
  const size_t variables = size_t{1} * request.trials_size() * search_.codec().space().size();
  NATGRAD_RETURN_IF_ERROR(CheckSize("trials", variables, kMaxOpenVariables, "numbers"));
  std::vector<CheckedResult> results;
  for (const v1::ImportedTrial& imported : request.trials()) {
    absl::StatusOr<CheckedResult> checked = CheckImported(imported);
    if (!checked.ok())
      return Within(absl::StrCat("trials[", results.size(), "]"), checked.status());
    checked->record.mutable_trial()->set_id(ledger_.next_id() + results.size());
    results.push_back(*std::move(checked));
  }
  return CheckedResults{std::move(results), told_constraints_};
}

absl::StatusOr<CheckedResult> ResultChecker::CheckTold(const v1::Result& result) {
  CheckedResult checked;
  NATGRAD_ASSIGN_OR_RETURN(checked.record, ReadTrial(result.trial_id()));
  v1::Trial& trial = *checked.record.mutable_trial();
  checked.previous_state = trial.state();

  if (result.has_interruption()) {
    NATGRAD_RETURN_IF_ERROR(
        CheckSize("interruption", result.interruption().size(), kMaxReasonBytes, "bytes"));
    const bool current = result.attempt() == 0 || result.attempt() == trial.attempt();
    if (current && trial.state() == v1::TRIAL_STATE_RUNNING) {
      checked.effect = CheckedResult::Effect::kInterrupt;
      trial.set_reason(result.interruption());
    }
    return checked;
  }

  NATGRAD_ASSIGN_OR_RETURN(const Verdict verdict, search_.Judge(result, told_constraints_));
  if (!HasResult(trial)) {
    Adopt(verdict, checked);
    NATGRAD_ASSIGN_OR_RETURN(checked.point, search_.codec().Decode(trial.params()));
  } else if (search_.Agree(trial, verdict.trial)) {
    checked.note = verdict.note;
  } else {
    return absl::AlreadyExistsError(
        absl::StrCat("trial ", trial.id(), " has already finished with ", DescribeResult(trial)));
  }
  return checked;
}

absl::StatusOr<CheckedResult> ResultChecker::CheckImported(const v1::ImportedTrial& imported) {
  if (imported.result().has_interruption()) {
    return FieldError("result.interruption", "is no result, and cannot be imported");
  }
  CheckedResult checked;
  NATGRAD_ASSIGN_OR_RETURN(checked.point, search_.codec().Admit(imported.params()));
  const absl::StatusOr<Verdict> verdict = search_.Judge(imported.result(), told_constraints_);
  if (!verdict.ok()) return Within("result", verdict.status());
  Adopt(*verdict, checked);
  v1::Trial& trial = *checked.record.mutable_trial();
  trial.set_imported(true);
  search_.codec().Encode(checked.point, *trial.mutable_params());
  return checked;
}

absl::StatusOr<storage::TrialRecord> ResultChecker::ReadTrial(int64_t id) const {
  if (id == 0) return FieldError("trial_id", "is required");
  if (const storage::TrialRecord* open = ledger_.FindOpen(id)) return *open;
  NATGRAD_ASSIGN_OR_RETURN(const History history, journal_.Settle());
  return history.ReadTrial(id);
}

}  // namespace natgrad::server
