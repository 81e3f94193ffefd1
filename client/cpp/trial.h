// Reading a trial's point, and making its result.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "natgrad/v1/trial.pb.h"

namespace natgrad::client {

using Matrix = std::vector<std::vector<double>>;  // Its rows.

// Each fails, naming the parameter, if the trial lacks it or it is of another kind.
absl::StatusOr<double> GetReal(const v1::Trial& trial, const std::string& name);
absl::StatusOr<int64_t> GetInteger(const v1::Trial& trial, const std::string& name);
absl::StatusOr<bool> GetBoolean(const v1::Trial& trial, const std::string& name);
absl::StatusOr<std::string> GetText(const v1::Trial& trial, const std::string& name);
absl::StatusOr<std::vector<double>> GetArray(const v1::Trial& trial, const std::string& name);
absl::StatusOr<Matrix> GetMatrix(const v1::Trial& trial, const std::string& name);

// Whether the value is a vector, a matrix, spins or bits.
bool IsArray(const v1::Value& value);
// An array's numbers, row after row. Spins are +1 or -1, bits 0 or 1. A scalar has none.
std::vector<double> Elements(const v1::Value& value);
// Zero for all but a matrix.
int Columns(const v1::Value& value);
// Empty for all but a matrix.
Matrix MatrixRows(const v1::Value& value);

using Metrics = std::map<std::string, double>;

v1::Result Success(const v1::Trial& trial, double value, const Metrics& metrics = {});
// The objective's metric is among `metrics`.
v1::Result Success(const v1::Trial& trial, const Metrics& metrics);
// A success of a calibration. Its value is the sum of the squared residuals.
v1::Result Fit(const v1::Trial& trial, std::span<const double> residuals,
               const Metrics& metrics = {});
// Add one parameter's derivatives to a success: a real's, or an array's row after row.
void AddDerivative(v1::Result& result, const std::string& name, double derivative);
void AddDerivatives(v1::Result& result, const std::string& name,
                    std::span<const double> derivatives);
// The point cannot be evaluated, so the search moves away. A reason may be any bytes; its first
// 16 KiB are kept.
v1::Result Failure(const v1::Trial& trial, const std::string& reason);
// The machine is at fault, so the point goes out again.
v1::Result Interruption(const v1::Trial& trial, const std::string& reason);

}  // namespace natgrad::client
