// The fields of a trial that filters and orders may name, such as `feasible` or `params.x[3]`.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>

#include "absl/status/statusor.h"
#include "natgrad/v1/session.pb.h"
#include "server/records/history.h"

namespace natgrad::server {

// A text for a field of the type kText, and a number that is not NaN for any other.
using FieldValue = std::variant<double, std::string>;

struct TrialField {
  enum class Type : uint8_t {
    kNumber,
    kBoolean,  // 0 or 1.
    kState,    // The number of a v1::TrialState.
    kText,
    kChoice,   // The position of one of `options`, which have no order.
    kOrdinal,  // The position of one of `options`, which are listed in order.
  };

  Type type = Type::kNumber;
  // Gives nothing if the trial lacks the field.
  std::function<std::optional<FieldValue>(const v1::Trial&)> read;
  google::protobuf::RepeatedPtrField<v1::Value> options;
};

// An error gives only the cause.
absl::StatusOr<TrialField> FindTrialField(const std::string& name, const v1::Spec& spec);

// Refuses `metrics.NAME` if the session has completed trials and no trial has that metric. A
// misspelt name would otherwise select nothing, or pass the order of ids off as a ranking. Any
// other field passes. A refusal names `request_field`.
absl::Status CheckMetricIsKnown(const std::string& request_field, const std::string& name,
                                const History& history);

}  // namespace natgrad::server
