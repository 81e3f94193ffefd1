// Checks the measurements that a client reports or tells.
#pragma once

#include <cmath>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "natgrad/v1/trial.pb.h"
#include "server/spec/limits.h"

namespace natgrad::server {

using Measurements = google::protobuf::RepeatedPtrField<v1::Measurement>;

// Errors name the field "measurements". Any value is accepted, and so is any order of the steps.
inline absl::Status CheckMeasurements(const Measurements& measurements) {
  NATGRAD_RETURN_IF_ERROR(
      CheckSize("measurements", measurements.size(), kMaxBatch, "measurements"));
  for (int i = 0; i < measurements.size(); ++i) {
    if (const double step = measurements[i].step(); !std::isfinite(step) || step < 0) {
      return FieldError(
          absl::StrCat("measurements[", i, "].step"),
          absl::StrCat("is ", NumberText(step), "; it must be finite, and at least 0"));
    }
  }
  return absl::OkStatus();
}

}  // namespace natgrad::server
