#include "cli/import/trial_record.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"
#include "client/table/cell.h"

namespace natgrad::cli {
namespace {

// Whether an exported value merely repeats a metric. That metric was the objective of the exporting
// session, which may differ from this session's, so the value must not be used.
bool RepeatsMetric(const TrialRecord& record) {
  return record.exported &&
         std::ranges::any_of(record.trial.result().metrics(),
                             [&](const auto& metric) { return metric.second == record.value; });
}

// The first metric of the goal for which the record has a place but no value.
std::optional<std::string> EmptyGoalMetric(const TrialRecord& record, const v1::Spec& spec) {
  const v1::Result& result = record.trial.result();
  const std::string& objective = spec.objectives(0).metric();
  if (!result.has_value() && !result.metrics().contains(objective) && result.residuals().empty() &&
      (record.empty_value || record.empty_metrics.contains(objective))) {
    return objective;
  }
  for (const v1::Constraint& limit : spec.constraints()) {
    if (limit.metric() != objective && record.empty_metrics.contains(limit.metric())) {
      return limit.metric();
    }
  }
  return std::nullopt;
}

}  // namespace

absl::Status ReadState(const std::string& text, TrialRecord& record) {
  // natgrad's states, and then Optuna's. The value of a pruned trial is not that of a whole
  // evaluation.
  static const std::map<std::string, std::string> states = {
      {"completed", "completed"}, {"failed", "failed"},       {"running", "running"},
      {"queued", "queued"},       {"abandoned", "abandoned"}, {"complete", "completed"},
      {"fail", "failed"},         {"waiting", "queued"},      {"pruned", "pruned"}};
  if (table::IsNoValue(text)) return absl::OkStatus();
  const auto state = states.find(absl::AsciiStrToLower(text));
  if (state == states.end()) {
    return FieldError(
        "state", table::Quoted(text) + " is not completed, failed, running, queued or abandoned");
  }
  record.state = state->second;
  return absl::OkStatus();
}

absl::Status ReadFailureKind(const std::string& text, TrialRecord& record) {
  if (table::IsNoValue(text) ||
      v1::FailureKind_Parse("FAILURE_KIND_" + absl::AsciiStrToUpper(text), &record.failure_kind)) {
    return absl::OkStatus();
  }
  return FieldError("failure_kind", table::Quoted(text) + " is not reported, not_finite or killed");
}

bool LeaveOutUnfinished(const TrialRecord& record, TrialImporter& importer) {
  if (record.state.empty() || record.state == "completed" || record.state == "failed") return false;
  importer.LeaveOut("no result", absl::StrCat("line ", record.line, " is ", record.state));
  return true;
}

absl::Status AddRecord(TrialRecord record, TrialImporter& importer) {
  if (LeaveOutUnfinished(record, importer)) return absl::OkStatus();
  // In a table of the user's own, a column of this name may mean anything.
  if (!record.exported) record.trial.clear_origin();
  v1::Result& result = *record.trial.mutable_result();
  if (record.value && !RepeatsMetric(record)) result.set_value(*record.value);
  const std::string& objective = importer.spec().objectives(0).metric();
  const bool has_objective = result.has_value() || result.metrics().contains(objective);
  // Exported residuals belong to the objective of their own session, which may differ from this
  // one's.
  if (record.exported &&
      (!has_objective || !server::CheckResiduals(importer.goal(), result).ok())) {
    result.clear_residuals();
  }
  const bool measured = has_objective || !result.residuals().empty();
  const std::optional<std::string> empty = EmptyGoalMetric(record, importer.spec());
  const bool has_reason = !table::IsNoValue(record.reason);

  if (record.state == "failed" || (record.state.empty() && !measured && has_reason)) {
    result.set_failure(record.reason);
    result.set_failure_kind(record.failure_kind);
  } else if (empty && record.exported) {
    // The trial succeeded under a goal that did not need this metric.
    importer.LeaveOut("no metric " + table::Quoted(*empty), absl::StrCat("line ", record.line));
    return absl::OkStatus();
  } else if (!measured && !empty) {
    return FieldError(absl::StrCat("metrics[\"", objective, "\"]"),
                      "is required as the objective, unless the state is failed");
  } else if (record.lacks_constraints) {
    // Unlike a missing metric, this failure is final: a fork could not tell that the list is short.
    result.set_failure("the imported file has no value for a constraint");
  } else if (empty) {
    result.set_failure("the imported file has no value for " + table::Quoted(*empty));
    result.set_failure_kind(v1::FAILURE_KIND_NOT_FINITE);
  }
  return importer.Add(std::move(record.trial));
}

absl::Status AtLine(const std::string& file, int64_t line, const absl::Status& status) {
  if (status.ok()) return status;
  return absl::InvalidArgumentError(absl::StrCat(file, ":", line, ": ", status.message()));
}

bool IsBookkeeping(const std::string& name) {
  static const std::set<std::string> names = {"id",       "worker",     "attempt",  "seed",
                                              "imported", "start_time", "end_time", "origin"};
  return names.contains(name);
}

void NoteIgnored(const std::string& file, const std::set<std::string>& names) {
  if (names.empty()) return;
  std::string list;
  size_t shown = 0;
  for (const std::string& name : names) {
    if (++shown > kShown) break;
    absl::StrAppend(&list, table::Quoted(name), shown < names.size() ? ", " : "");
  }
  Note(absl::StrCat(file, ": ignoring ", list, names.size() > kShown ? "..." : "",
                    "; to keep a number, put it under metrics"));
}

}  // namespace natgrad::cli
