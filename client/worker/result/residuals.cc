#include "client/worker/result/residuals.h"

#include <numeric>

#include "absl/strings/str_cat.h"

namespace natgrad::worker {

absl::Status SubtractMeasurements(const Measurements& measured, v1::Result& result) {
  if (result.residuals_size() != std::ssize(measured.values)) {
    return absl::InvalidArgumentError(absl::StrCat("the simulator gave ", result.residuals_size(),
                                                   " numbers for the ", measured.values.size(),
                                                   " rows of ", measured.file));
  }
  google::protobuf::RepeatedField<double> residuals;
  for (int i = 0; i < result.residuals_size(); ++i) {
    if (measured.factors[i] == 0) continue;
    residuals.Add(measured.factors[i] * (result.residuals(i) - measured.values[i]));
  }
  result.mutable_residuals()->Swap(&residuals);
  return absl::OkStatus();
}

double SumOfSquares(const google::protobuf::RepeatedField<double>& residuals) {
  return std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), 0.0);
}

}  // namespace natgrad::worker
