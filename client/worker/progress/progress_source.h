// Where a running simulation shows its measurements: the job file's key `progress`.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "client/worker/output/outputs.h"
#include "client/worker/progress/progress_pattern.h"

namespace natgrad::worker {

// The headings of a table that gets a row for each measurement.
struct ProgressColumns {
  std::string value;
  // Unset: the step counts the rows.
  std::optional<std::string> step;
};

struct ProgressSource {
  std::variant<ProgressPattern, ProgressColumns> place;
  OutputFile file;
};

}  // namespace natgrad::worker
