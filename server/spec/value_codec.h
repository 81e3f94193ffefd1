// The values of a single parameter in the API. SpaceCodec has one codec for each parameter.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "natgrad/v1/space.pb.h"
#include "proto/layout/value_layout.h"

namespace natgrad::server {

// Translates between one parameter's values in the API and its numbers in a point.
class ValueCodec {
 public:
  // Errors name fields within the parameter.
  static absl::StatusOr<ValueCodec> Create(const v1::Parameter& parameter);

  v1::Value Encode(std::span<const double> numbers) const;

  // Checks the value's type and a matrix's shape. A vector's length and the ranges are left to
  // Space::Admit. An error names no field.
  absl::StatusOr<std::vector<double>> Decode(const v1::Value& value) const;

  // Decodes a gradient's entry, which must hold one finite number for each of the parameter's
  // `width` variables.
  absl::StatusOr<std::vector<double>> DecodeDerivatives(const v1::Value& value, int width) const;

 private:
  using Form = ValueLayout::Form;

  absl::StatusOr<std::vector<double>> DecodeMatrix(const v1::Value& value) const;
  absl::Status SetOptions(const google::protobuf::RepeatedPtrField<v1::Value>& options);

  Form form_ = Form::kUnknown;
  bool holds_reals_ = false;
  std::vector<int64_t> shape_;  // Rows and columns; empty for all but a matrix.
  std::vector<v1::Value> options_;
  absl::flat_hash_map<std::string, int> option_indices_;  // Keyed by the option's text.
};

}  // namespace natgrad::server
