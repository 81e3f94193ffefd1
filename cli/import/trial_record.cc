#include "cli/import/trial_record.h"

#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/field_error.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"
#include "client/table/cell.h"

namespace natgrad::cli {

absl::Status ReadState(const std::string& text, TrialRecord& record) {
  // natgrad's states, and then Optuna's.
  static const std::map<std::string, std::string> states = {
      {"completed", "completed"}, {"failed", "failed"},       {"running", "running"},
      {"queued", "queued"},       {"abandoned", "abandoned"}, {"complete", "completed"},
      {"fail", "failed"},         {"waiting", "queued"},      {"retracted", "retracted"}};
  if (table::IsNoValue(text)) return absl::OkStatus();
  if (absl::EqualsIgnoreCase(text, "pruned") || SpellsStoppedEarly(text)) {
    record.state = "completed";
    record.stopped_early = true;
    return absl::OkStatus();
  }
  const auto state = states.find(absl::AsciiStrToLower(text));
  if (state == states.end()) {
    return FieldError(
        "state",
        table::Quoted(text) + " is not completed, failed, retracted, running, queued or abandoned");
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

absl::Status ReadStoppedEarly(const std::string& text, TrialRecord& record) {
  if (table::IsNoValue(text)) return absl::OkStatus();
  bool stopped = false;
  // pandas writes a column of flags that has gaps as 1.0 and 0.0.
  const absl::StatusOr<double> number = table::ParseNumber(text);
  if (!absl::SimpleAtob(number.ok() ? NumberText(*number) : text, &stopped)) {
    return FieldError("stopped_early", table::Quoted(text) + " is not true or false");
  }
  record.stopped_early = stopped || record.stopped_early.value_or(false);
  return absl::OkStatus();
}

bool SpellsStoppedEarly(const std::string& text) {
  return absl::EqualsIgnoreCase(absl::StrReplaceAll(text, {{"_", ""}, {"-", ""}, {" ", ""}}),
                                "stoppedearly");
}

bool LeaveOutUnfinished(const TrialRecord& record, RecordSink& sink) {
  static const std::set<std::string> with_result = {"", "completed", "failed", "retracted"};
  if (with_result.contains(record.state)) return false;
  sink.LeaveOut("no result", absl::StrCat("line ", record.line, " is ", record.state));
  return true;
}

absl::Status AtLine(const std::string& file, int64_t line, const absl::Status& status) {
  if (status.ok()) return status;
  return absl::InvalidArgumentError(absl::StrCat(file, ":", line, ": ", status.message()));
}

bool IsBookkeeping(const std::string& name) {
  static const std::set<std::string> names = {"id",       "worker",     "attempt",        "seed",
                                              "imported", "start_time", "end_time",       "origin",
                                              "enqueued", "derived",    "estimated_value"};
  return names.contains(name);
}

void NoteIgnored(const std::string& file, const std::set<std::string>& names,
                 const RecordSink& sink) {
  if (names.empty()) return;
  std::string list;
  size_t shown = 0;
  for (const std::string& name : names) {
    if (++shown > kShown) break;
    absl::StrAppend(&list, table::Quoted(name), shown < names.size() ? ", " : "");
  }
  Note(absl::StrCat(file, ": ignoring ", list, names.size() > kShown ? "..." : "",
                    sink.takes_results() ? "; to keep a number, put it under metrics" : ""));
}

}  // namespace natgrad::cli
