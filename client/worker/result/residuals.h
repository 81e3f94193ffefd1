// Turns what a simulator computed into the residuals of a calibration.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "natgrad/v1/trial.pb.h"

namespace natgrad::worker {

// The measured values that the simulator's numbers are compared with, one for each in order.
struct Measurements {
  // The file's name, for messages.
  std::string file;
  std::vector<double> values;
  // The factor for each difference. Zero leaves the number out, as where nothing was measured.
  std::vector<double> factors;
};

// Replaces the result's residuals, which are the simulator's numbers so far, by their weighted
// differences from the measurements.
absl::Status SubtractMeasurements(const Measurements& measured, v1::Result& result);

// The value that the server gives to a result with these residuals.
double SumOfSquares(const google::protobuf::RepeatedField<double>& residuals);

}  // namespace natgrad::worker
