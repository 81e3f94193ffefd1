// What the two file formats share.
#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "cli/transfer/intake.h"

namespace natgrad::cli {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// A row or line of a file.
struct TrialRecord {
  int64_t line = 0;
  // With the metrics, constraints and gradient of its result.
  v1::ImportedTrial trial;
  std::optional<double> value;
  std::string state;
  std::string reason;
  // Whether it says `feasible`, as only an export does.
  bool exported = false;
};

// Errors name a field, as those of Intake::Add do.
absl::Status AddRecord(TrialRecord record, Intake& intake);

// Whether `export` writes this field and `import` has no use for it.
bool IsBookkeeping(const std::string& name);

// Tells the user which of a file's columns or keys were not used.
void NoteIgnored(const std::string& file, const std::set<std::string>& names);

// Each adds a whole file. Errors read "FILE:LINE: PLACE: CAUSE".
absl::Status ReadCsvTrials(std::istream& input, const std::string& file, Intake& intake);
absl::Status ReadJsonTrials(std::istream& input, const std::string& file, Intake& intake);

}  // namespace natgrad::cli
