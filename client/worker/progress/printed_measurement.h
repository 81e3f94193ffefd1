#pragma once

#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace natgrad::worker {

// What one match of a pattern, or one row of a table, holds. Either number may be unreadable.
struct PrintedMeasurement {
  // Unset if the job does not say where the step is.
  std::optional<absl::StatusOr<double>> step;
  absl::StatusOr<double> value;
};

using MeasurementVisitor = absl::FunctionRef<void(const PrintedMeasurement&)>;

}  // namespace natgrad::worker
