#include "cli/transfer/trial_record.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "cli/session_text.h"
#include "cli/terminal.h"
#include "client/table/cell.h"

namespace natgrad::cli {
namespace {

// An exported value repeats the metric of its own session's objective, which may not be ours.
bool RepeatsMetric(const TrialRecord& record) {
  return record.exported &&
         std::ranges::any_of(record.trial.result().metrics(),
                             [&](const auto& metric) { return metric.second == record.value; });
}

}  // namespace

absl::Status AddRecord(TrialRecord record, Intake& intake) {
  const std::string state = absl::AsciiStrToLower(record.state);
  if (state == "running" || state == "queued" || state == "abandoned") {
    intake.LeaveOut("no result", absl::StrCat("line ", record.line, " is ", state));
    return absl::OkStatus();
  }
  if (!state.empty() && state != "completed" && state != "failed") {
    return FieldError("state", table::Quoted(record.state) +
                                   " is not completed, failed, running, queued or abandoned");
  }
  v1::Result& result = *record.trial.mutable_result();
  if (record.value && !RepeatsMetric(record)) result.set_value(*record.value);
  const bool measured =
      result.has_value() || result.metrics().contains(intake.spec().objectives(0).metric());
  if (state == "failed" || (state.empty() && !measured && !record.reason.empty())) {
    result.set_failure(record.reason);
  } else if (!measured) {
    return FieldError(absl::StrCat("metrics[\"", intake.spec().objectives(0).metric(), "\"]"),
                      "is required as the objective, unless the state is failed");
  }
  return intake.Add(record.trial);
}

bool IsBookkeeping(const std::string& name) {
  static const std::set<std::string> names = {"id",       "worker",     "attempt",  "seed",
                                              "imported", "start_time", "end_time", "failure_kind"};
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
