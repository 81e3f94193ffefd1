#include "client/cpp/trial.h"

#include <algorithm>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "client/cpp/space.h"
#include "client/cpp/text.h"

namespace natgrad::client {
namespace {

constexpr size_t kMaxReasonBytes = 16 << 10;

absl::StatusOr<const v1::Value*> Find(const v1::Trial& trial, const std::string& name) {
  const auto found = trial.params().find(name);
  if (found == trial.params().end()) return FieldError(name, "the trial has no such parameter");
  return &found->second;
}

std::vector<double> Unpack(const v1::PackedBits& bits, double clear) {
  std::vector<double> elements(std::min<size_t>(bits.size(), 8 * bits.data().size()));
  for (size_t i = 0; i < elements.size(); ++i) {
    elements[i] = (bits.data()[i / 8] >> (i % 8)) & 1 ? 1 : clear;
  }
  return elements;
}

v1::Result ResultOf(const v1::Trial& trial) {
  v1::Result result;
  result.set_trial_id(trial.id());
  result.set_attempt(trial.attempt());
  result.set_ticket(trial.ticket());
  return result;
}

}  // namespace

absl::StatusOr<double> GetReal(const v1::Trial& trial, const std::string& name) {
  NATGRAD_ASSIGN_OR_RETURN(const v1::Value* value, Find(trial, name));
  if (value->has_integer()) return static_cast<double>(value->integer());
  if (!value->has_real()) return FieldError(name, "is not a number");
  return value->real();
}

absl::StatusOr<int64_t> GetInteger(const v1::Trial& trial, const std::string& name) {
  NATGRAD_ASSIGN_OR_RETURN(const v1::Value* value, Find(trial, name));
  if (!value->has_integer()) return FieldError(name, "is not an integer");
  return value->integer();
}

absl::StatusOr<bool> GetBoolean(const v1::Trial& trial, const std::string& name) {
  NATGRAD_ASSIGN_OR_RETURN(const v1::Value* value, Find(trial, name));
  if (!value->has_boolean()) return FieldError(name, "is not a boolean");
  return value->boolean();
}

absl::StatusOr<std::string> GetText(const v1::Trial& trial, const std::string& name) {
  NATGRAD_ASSIGN_OR_RETURN(const v1::Value* value, Find(trial, name));
  if (!value->has_text()) return FieldError(name, "is not text");
  return value->text();
}

absl::StatusOr<std::vector<double>> GetArray(const v1::Trial& trial, const std::string& name) {
  NATGRAD_ASSIGN_OR_RETURN(const v1::Value* value, Find(trial, name));
  if (!IsArray(*value)) return FieldError(name, "is not an array");
  return Elements(*value);
}

absl::StatusOr<Matrix> GetMatrix(const v1::Trial& trial, const std::string& name) {
  NATGRAD_ASSIGN_OR_RETURN(const v1::Value* value, Find(trial, name));
  if (Columns(*value) == 0) return FieldError(name, "is not a matrix");
  return MatrixRows(*value);
}

bool IsActive(const v1::Trial& trial, const std::string& name) {
  return trial.params().contains(name);
}

absl::StatusOr<double> GetDerived(const v1::Trial& trial, const std::string& name) {
  const auto& known = trial.derived().empty() ? trial.metrics() : trial.derived();
  if (!known.contains(name)) return FieldError(name, "the trial has no such derived value");
  return known.at(name);
}

bool IsArray(const v1::Value& value) {
  return value.has_array() || value.has_spins() || value.has_bits();
}

std::vector<double> Elements(const v1::Value& value) {
  if (value.has_spins()) return Unpack(value.spins(), -1);
  if (value.has_bits()) return Unpack(value.bits(), 0);
  return {value.array().values().begin(), value.array().values().end()};
}

int Columns(const v1::Value& value) {
  return value.array().shape_size() == 2 ? std::max(value.array().shape(1), 0) : 0;
}

Matrix MatrixRows(const v1::Value& value) {
  const auto& numbers = value.array().values();
  const int columns = Columns(value);
  Matrix rows;
  for (auto row = numbers.begin(); columns > 0 && numbers.end() - row >= columns; row += columns) {
    rows.emplace_back(row, row + columns);
  }
  return rows;
}

v1::Measurement MakeMeasurement(double step, double value) {
  v1::Measurement measurement;
  measurement.set_step(step);
  measurement.set_value(value);
  return measurement;
}

v1::Result Success(const v1::Trial& trial, double value, const Metrics& metrics) {
  v1::Result result = Success(trial, metrics);
  result.set_value(value);
  return result;
}

v1::Result Success(const v1::Trial& trial, const Metrics& metrics) {
  v1::Result result = ResultOf(trial);
  for (const auto& [name, number] : metrics) (*result.mutable_metrics())[name] = number;
  return result;
}

v1::Result Fit(const v1::Trial& trial, std::span<const double> residuals, const Metrics& metrics) {
  v1::Result result = Success(trial, metrics);
  result.mutable_residuals()->Add(residuals.begin(), residuals.end());
  return result;
}

void AddDerivative(v1::Result& result, const std::string& name, double derivative) {
  (*result.mutable_gradient())[name].set_real(derivative);
}

void AddDerivatives(v1::Result& result, const std::string& name,
                    std::span<const double> derivatives) {
  (*result.mutable_gradient())[name] = MakeArray(derivatives);
}

v1::Result StoppedEarly(const v1::Trial& trial, const Metrics& metrics) {
  v1::Result result = Success(trial, metrics);
  result.set_stopped_early(true);
  return result;
}

v1::Result Failure(const v1::Trial& trial, const std::string& reason) {
  v1::Result result = ResultOf(trial);
  result.set_failure(ValidUtf8(reason.substr(0, kMaxReasonBytes)));
  return result;
}

v1::Result Interruption(const v1::Trial& trial, const std::string& reason) {
  v1::Result result = ResultOf(trial);
  result.set_interruption(ValidUtf8(reason.substr(0, kMaxReasonBytes)));
  return result;
}

}  // namespace natgrad::client
