#include "server/session/reports.h"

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

void Adopt(const Verdict& verdict, Report& report) {
  v1::Trial& trial = *report.record.mutable_trial();
  trial.clear_reason();
  trial.MergeFrom(verdict.trial);
  report.effect = Report::Effect::kFinish;
  report.note = verdict.note;
}

}  // namespace

ReportChecker::ReportChecker(const Search& search, const Ledger& ledger, const Journal& journal,
                             const storage::SessionStatus& status)
    : search_(search), ledger_(ledger), journal_(journal) {
  if (status.has_told_constraints()) told_constraints_ = status.told_constraints();
}

absl::StatusOr<Reports> ReportChecker::Check(const v1::TellAndAskRequest& request) {
  NATGRAD_RETURN_IF_ERROR(CheckSize("results", request.results_size(), kMaxBatch, "results"));
  std::vector<Report> reports;
  absl::flat_hash_set<int64_t> ids;
  for (const v1::Result& result : request.results()) {
    absl::StatusOr<Report> report =
        ids.insert(result.trial_id()).second
            ? CheckTold(result)
            : FieldError("trial_id", absl::StrCat(result.trial_id(), " is in this call twice"));
    if (!report.ok()) return Within(absl::StrCat("results[", reports.size(), "]"), report.status());
    if (!request.worker().empty()) report->record.mutable_trial()->set_worker(request.worker());
    reports.push_back(*std::move(report));
  }
  return Reports{std::move(reports), told_constraints_};
}

absl::StatusOr<Reports> ReportChecker::Check(const v1::ImportTrialsRequest& request) {
  if (request.trials().empty()) return FieldError("trials", "is required");
  NATGRAD_RETURN_IF_ERROR(CheckSize("trials", request.trials_size(), kMaxBatch, "trials"));
  // Packed bits take 64 times as much room in memory as in the request.
  const size_t variables = size_t{1} * request.trials_size() * search_.codec().space().size();
  NATGRAD_RETURN_IF_ERROR(CheckSize("trials", variables, kMaxOpenVariables, "numbers"));
  std::vector<Report> reports;
  for (const v1::ImportedTrial& imported : request.trials()) {
    absl::StatusOr<Report> report = CheckImported(imported);
    if (!report.ok()) return Within(absl::StrCat("trials[", reports.size(), "]"), report.status());
    report->record.mutable_trial()->set_id(ledger_.next_id() + reports.size());
    reports.push_back(*std::move(report));
  }
  return Reports{std::move(reports), told_constraints_};
}

absl::StatusOr<Report> ReportChecker::CheckTold(const v1::Result& result) {
  Report report;
  NATGRAD_ASSIGN_OR_RETURN(report.record, ReadTrial(result.trial_id()));
  v1::Trial& trial = *report.record.mutable_trial();
  report.previous_state = trial.state();

  if (result.has_interruption()) {
    NATGRAD_RETURN_IF_ERROR(
        CheckSize("interruption", result.interruption().size(), kMaxReasonBytes, "bytes"));
    const bool current = result.attempt() == 0 || result.attempt() == trial.attempt();
    if (current && trial.state() == v1::TRIAL_STATE_RUNNING) {
      report.effect = Report::Effect::kInterrupt;
      trial.set_reason(result.interruption());
    }
    return report;
  }

  NATGRAD_ASSIGN_OR_RETURN(const Verdict verdict, search_.Judge(result, told_constraints_));
  if (!HasResult(trial)) {
    Adopt(verdict, report);
    NATGRAD_ASSIGN_OR_RETURN(report.point, search_.codec().Decode(trial.params()));
  } else if (search_.Agree(trial, verdict.trial)) {
    report.note = verdict.note;
  } else {
    return absl::AlreadyExistsError(
        absl::StrCat("trial ", trial.id(), " has already finished with ", DescribeResult(trial)));
  }
  return report;
}

absl::StatusOr<Report> ReportChecker::CheckImported(const v1::ImportedTrial& imported) {
  if (imported.result().has_interruption()) {
    return FieldError("result.interruption", "is no result, and cannot be imported");
  }
  Report report;
  NATGRAD_ASSIGN_OR_RETURN(report.point, search_.codec().Admit(imported.params()));
  const absl::StatusOr<Verdict> verdict = search_.Judge(imported.result(), told_constraints_);
  if (!verdict.ok()) return Within("result", verdict.status());
  Adopt(*verdict, report);
  v1::Trial& trial = *report.record.mutable_trial();
  trial.set_imported(true);
  search_.codec().Encode(report.point, *trial.mutable_params());
  return report;
}

absl::StatusOr<storage::TrialRecord> ReportChecker::ReadTrial(int64_t id) const {
  if (id == 0) return FieldError("trial_id", "is required");
  if (const storage::TrialRecord* open = ledger_.FindOpen(id)) return *open;
  NATGRAD_ASSIGN_OR_RETURN(const History history, journal_.Settle());
  return history.ReadTrial(id);
}

}  // namespace natgrad::server
