// Helpers that read the parameters of a trial, and make the result that is told for it.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "natgrad/v1/trial.pb.h"

namespace natgrad::client {

using Matrix = std::vector<std::vector<double>>;  // A list of rows.

// Each getter fails, naming the parameter, if the trial lacks it or it is of another kind.
absl::StatusOr<double> GetReal(const v1::Trial& trial, const std::string& name);
absl::StatusOr<int64_t> GetInteger(const v1::Trial& trial, const std::string& name);
absl::StatusOr<bool> GetBoolean(const v1::Trial& trial, const std::string& name);
absl::StatusOr<std::string> GetText(const v1::Trial& trial, const std::string& name);
absl::StatusOr<std::vector<double>> GetArray(const v1::Trial& trial, const std::string& name);
absl::StatusOr<Matrix> GetMatrix(const v1::Trial& trial, const std::string& name);

// False for a conditional parameter whose condition does not hold in this trial.
bool IsActive(const v1::Trial& trial, const std::string& name);
// A derived value. Before the trial has a result, only those of parameters alone are there.
absl::StatusOr<double> GetDerived(const v1::Trial& trial, const std::string& name);

// Whether the value is a vector, a matrix, spins or bits.
bool IsArray(const v1::Value& value);
// An array's numbers, row after row. Spins are +1 or -1, bits 0 or 1. A scalar has none.
std::vector<double> Elements(const v1::Value& value);
// The number of a matrix's columns. Zero for any other value.
int Columns(const v1::Value& value);
// The rows of a matrix. Empty for any other value.
Matrix MatrixRows(const v1::Value& value);

// What a running evaluation shows of its first objective, for Session::ReportMeasurements.
v1::Measurement MakeMeasurement(double step, double value);

using Metrics = std::map<std::string, double>;

v1::Result Success(const v1::Trial& trial, double value, const Metrics& metrics = {});
// A success whose objectives are among the `metrics`.
v1::Result Success(const v1::Trial& trial, const Metrics& metrics);
// A success of a calibration. Its value is the sum of the squared residuals.
v1::Result Fit(const v1::Trial& trial, std::span<const double> residuals,
               const Metrics& metrics = {});
// These two add the gradient for one parameter to a success: a real's derivative, or an array's
// derivatives row after row.
void AddDerivative(v1::Result& result, const std::string& name, double derivative);
void AddDerivatives(v1::Result& result, const std::string& name,
                    std::span<const double> derivatives);
// Reports that the evaluation was cut short as hopeless. It needs no number. Any `metrics` are
// kept, but the trial gets no value.
v1::Result StoppedEarly(const v1::Trial& trial, const Metrics& metrics = {});
// Reports that the point cannot be evaluated, so that the search moves away from it. The reason may
// be any bytes; its first 16 KiB are kept.
v1::Result Failure(const v1::Trial& trial, const std::string& reason);
// Reports that the machine was at fault, so that the point is handed out again.
v1::Result Interruption(const v1::Trial& trial, const std::string& reason);

}  // namespace natgrad::client
