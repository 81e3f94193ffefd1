// Finds measurements in the lines of a log, by a regular expression of the job file.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "client/worker/output/captured_number.h"
#include "client/worker/progress/printed_measurement.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace natgrad::worker {

// As with a NumberPattern, a fragment of a number never counts.
class ProgressPattern {
 public:
  // `pattern` is RE2. It has a group for the step and then one for the value, or only the latter.
  // Groups that are named "step" and "value" may come in any order.
  static absl::StatusOr<ProgressPattern> Create(const std::string& pattern);

  // Visits each match. No match spans two lines, so it does not matter how a log is cut into calls.
  void Scan(absl::string_view lines, MeasurementVisitor visit) const;

  const std::string& text() const { return text_; }

 private:
  struct Group {
    int index = 0;
    GroupEdges edges;
  };

  std::string text_;
  std::shared_ptr<const re2::RE2> regex_;
  std::optional<Group> step_;
  Group value_;
};

}  // namespace natgrad::worker
