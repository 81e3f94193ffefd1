// A trial as read from a file, and the steps of an import that CSV and JSON have in common.
#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "cli/import/record_sink.h"
#include "natgrad/v1/service.pb.h"

namespace natgrad::cli {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// What one row of a table, or one JSON object, says about a trial.
struct TrialRecord {
  int64_t line = 0;
  // The point, and the metrics, constraints, gradient and residuals of its result.
  v1::ImportedTrial trial;
  std::optional<double> value;
  // These three note the numbers for which the file has a place, but no value in this record.
  bool empty_value = false;
  std::set<std::string> empty_metrics;
  bool lacks_constraints = false;
  // The state as an export spells it. Empty: the file does not say.
  std::string state;
  std::string reason;
  v1::FailureKind failure_kind = v1::FAILURE_KIND_UNSPECIFIED;
  // Whether the record comes from an export, which is known by its field `feasible`.
  bool exported = false;
  // Whether that field says that the trial is not feasible.
  bool infeasible = false;
  // Unset: the file does not say.
  std::optional<bool> stopped_early;
  // The result's own measurements are the curve. These are for a file that has only its end.
  std::optional<double> last_step;
  std::optional<double> last_value;
};

// These three set the record's member from the file's text. Errors name a field. A state such as
// Optuna's PRUNED sets `stopped_early` too, and ReadStoppedEarly does not undo that.
absl::Status ReadState(const std::string& text, TrialRecord& record);
absl::Status ReadFailureKind(const std::string& text, TrialRecord& record);
absl::Status ReadStoppedEarly(const std::string& text, TrialRecord& record);

// Whether the text is "stopped_early" in any spelling, such as "Stopped early".
bool SpellsStoppedEarly(const std::string& text);

// Whether the record's state says that it has no result. If so, `sink` counts it.
bool LeaveOutUnfinished(const TrialRecord& record, RecordSink& sink);

// The same error, with the file and the line in front.
absl::Status AtLine(const std::string& file, int64_t line, const absl::Status& status);

// Whether `export` writes this field and it is no part of the point or its result.
bool IsBookkeeping(const std::string& name);

// Tells the user which of a file's columns or keys were not used.
void NoteIgnored(const std::string& file, const std::set<std::string>& names,
                 const RecordSink& sink);

// Each reads a whole file. Errors read "FILE:LINE: PLACE: CAUSE".
absl::Status ReadCsvTrials(std::istream& input, const std::string& file, RecordSink& sink);
absl::Status ReadJsonTrials(std::istream& input, const std::string& file, RecordSink& sink);

}  // namespace natgrad::cli
