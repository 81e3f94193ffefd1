#include "server/spec/value_codec.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/space/space.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

constexpr size_t kMaxOptionBytes = 4096;
constexpr int64_t kLargestExactInteger = int64_t{1} << 53U;

// Returns an option as a user would write it. Equal options, such as 1 and 1.0, get the same text.
absl::StatusOr<std::string> OptionText(const v1::Value& value) {
  switch (value.kind_case()) {
    case v1::Value::kReal: {
      const double real = value.real();
      if (std::isnan(real)) return absl::InvalidArgumentError("must not be NaN");
      const bool whole = std::trunc(real) == real && std::abs(real) <= kLargestExactInteger;
      return whole ? absl::StrCat(static_cast<int64_t>(real)) : NumberText(real);
    }
    case v1::Value::kInteger:
      return absl::StrCat(value.integer());
    case v1::Value::kText:
      if (value.text().size() > kMaxOptionBytes) {
        return absl::InvalidArgumentError(absl::StrCat("is over ", kMaxOptionBytes, " bytes long"));
      }
      return absl::StrCat("\"", absl::Utf8SafeCEscape(value.text()), "\"");
    case v1::Value::kBoolean:
      return value.boolean() ? "true" : "false";
    case v1::Value::kNone:
      return "null";
    default:
      return absl::InvalidArgumentError("must be a number, a text, a boolean or null");
  }
}

void Pack(std::span<const double> numbers, v1::PackedBits& packed) {
  std::string& bytes = *packed.mutable_data();
  bytes.assign((numbers.size() + 7) / 8, 0);
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] > 0) bytes[i / 8] = static_cast<char>(bytes[i / 8] | (1U << (i % 8)));
  }
  packed.set_size(numbers.size());
}

absl::StatusOr<std::vector<double>> Unpack(const v1::PackedBits& packed, double clear) {
  const std::string& bytes = packed.data();
  if (packed.size() < 0 || packed.size() > kMaxVariables ||
      bytes.size() != (packed.size() + 7) / 8) {
    return absl::InvalidArgumentError(
        absl::StrCat("has ", bytes.size(), " bytes for ", packed.size(), " variables"));
  }
  std::vector<double> numbers(packed.size());
  for (size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = (bytes[i / 8] & (1U << (i % 8))) != 0 ? 1 : clear;
  }
  return numbers;
}

}  // namespace

absl::StatusOr<ValueCodec> ValueCodec::Create(const v1::Parameter& parameter) {
  ValueCodec codec;
  const ValueLayout layout = LayoutOf(parameter);
  codec.form_ = layout.form;
  codec.holds_reals_ = layout.holds_reals();
  if (layout.columns != 0) codec.shape_ = {layout.rows, layout.columns};
  if (layout.options != nullptr) {
    NATGRAD_RETURN_IF_ERROR(
        Within(std::string(KindField(parameter)->name()), codec.SetOptions(*layout.options)));
  }
  return codec;
}

absl::Status ValueCodec::SetOptions(const google::protobuf::RepeatedPtrField<v1::Value>& options) {
  NATGRAD_RETURN_IF_ERROR(CheckSize("options", options.size(), kMaxOptions, "options"));
  for (const v1::Value& option : options) {
    const std::string field = absl::StrCat("options[", options_.size(), "]");
    const absl::StatusOr<std::string> text = OptionText(option);
    if (!text.ok()) return Within(field, text.status());
    if (!option_indices_.emplace(*text, options_.size()).second) {
      return FieldError(field, absl::StrCat(*text, " is listed twice"));
    }
    options_.push_back(option);
  }
  return absl::OkStatus();
}

v1::Value ValueCodec::Encode(std::span<const double> numbers) const {
  v1::Value value;
  switch (form_) {
    case Form::kReal:
      value.set_real(numbers.front());
      break;
    case Form::kInteger:
      value.set_integer(static_cast<int64_t>(numbers.front()));
      break;
    case Form::kOption:
      value = options_[static_cast<size_t>(numbers.front())];
      break;
    case Form::kSpins:
      Pack(numbers, *value.mutable_spins());
      break;
    case Form::kBits:
      Pack(numbers, *value.mutable_bits());
      break;
    case Form::kArray:
      value.mutable_array()->mutable_values()->Add(numbers.begin(), numbers.end());
      value.mutable_array()->mutable_shape()->Add(shape_.begin(), shape_.end());
      break;
    case Form::kUnknown:  // SpaceCodec::Create refuses such a parameter.
      break;
  }
  return value;
}

absl::StatusOr<std::vector<double>> ValueCodec::Decode(const v1::Value& value) const {
  if (form_ == Form::kOption) {
    NATGRAD_ASSIGN_OR_RETURN(const std::string text, OptionText(value));
    const auto found = option_indices_.find(text);
    if (found != option_indices_.end()) return std::vector{static_cast<double>(found->second)};
    return absl::InvalidArgumentError(absl::StrCat(text, " is not one of the options"));
  }
  if (!shape_.empty()) return DecodeMatrix(value);
  if (value.has_real()) return std::vector{value.real()};
  if (value.has_integer()) return std::vector{static_cast<double>(value.integer())};
  if (form_ == Form::kReal || form_ == Form::kInteger) {
    return absl::InvalidArgumentError("must be a number");
  }
  if (value.has_spins() && form_ == Form::kSpins) return Unpack(value.spins(), -1);
  if (value.has_bits() && form_ == Form::kBits) return Unpack(value.bits(), 0);
  if (!value.has_array() || value.array().values().empty() || value.array().shape_size() > 1) {
    return absl::InvalidArgumentError("must be a vector of numbers");
  }
  return std::vector(value.array().values().begin(), value.array().values().end());
}

absl::StatusOr<std::vector<double>> ValueCodec::DecodeMatrix(const v1::Value& value) const {
  const auto refuse = [&](const std::string& given) {
    return absl::InvalidArgumentError(
        absl::StrCat("must be a ", shape_[0], " by ", shape_[1], " matrix", given));
  };
  if (!value.has_array()) return refuse("");
  const v1::Array& array = value.array();
  if (array.shape_size() > 2)
    return refuse(absl::StrCat(", but has ", array.shape_size(), " axes"));
  if (!array.shape().empty() && !std::ranges::equal(array.shape(), shape_)) {
    return refuse(", but its shape is " + absl::StrJoin(array.shape(), " by "));
  }
  if (array.values_size() != shape_[0] * shape_[1]) {
    return refuse(absl::StrCat(", but has ", array.values_size(), " numbers"));
  }
  return std::vector(array.values().begin(), array.values().end());
}

absl::StatusOr<std::vector<double>> ValueCodec::DecodeDerivatives(const v1::Value& value,
                                                                  int width) const {
  if (!holds_reals_) return absl::InvalidArgumentError("is discrete, and has no derivative");
  NATGRAD_ASSIGN_OR_RETURN(std::vector<double> numbers, Decode(value));
  if (numbers.size() != width) {
    return absl::InvalidArgumentError(
        absl::StrCat("must have ", width, " numbers, but has ", numbers.size()));
  }
  for (const double number : numbers) {
    if (std::isfinite(number)) continue;
    return absl::InvalidArgumentError("must be finite, but holds " + NumberText(number));
  }
  return numbers;
}

}  // namespace natgrad::server
