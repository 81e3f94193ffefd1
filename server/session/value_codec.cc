#include "server/session/value_codec.h"

#include <cmath>
#include <optional>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/space/space.h"
#include "server/session/limits.h"

namespace natgrad::server {
namespace {

constexpr size_t kMaxOptionBytes = 4096;
constexpr int64_t kLargestExactInteger = int64_t{1} << 53U;

// An option as a user would write it. Equal options, such as 1 and 1.0, have the same text.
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
  codec.kind_ = parameter.kind_case();
  if (parameter.has_choice()) {
    NATGRAD_RETURN_IF_ERROR(Within("choice", codec.SetOptions(parameter.choice().options())));
  } else if (parameter.has_ordinal()) {
    NATGRAD_RETURN_IF_ERROR(Within("ordinal", codec.SetOptions(parameter.ordinal().options())));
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
  switch (kind_) {
    case v1::Parameter::kReal:
      value.set_real(numbers.front());
      break;
    case v1::Parameter::kInteger:
      value.set_integer(static_cast<int64_t>(numbers.front()));
      break;
    case v1::Parameter::kChoice:
    case v1::Parameter::kOrdinal:
      value = options_[static_cast<size_t>(numbers.front())];
      break;
    case v1::Parameter::kSpins:
      Pack(numbers, *value.mutable_spins());
      break;
    case v1::Parameter::kBits:
      Pack(numbers, *value.mutable_bits());
      break;
    default:
      value.mutable_array()->mutable_values()->Add(numbers.begin(), numbers.end());
  }
  return value;
}

absl::StatusOr<std::vector<double>> ValueCodec::Decode(const v1::Value& value) const {
  if (kind_ == v1::Parameter::kChoice || kind_ == v1::Parameter::kOrdinal) {
    NATGRAD_ASSIGN_OR_RETURN(const std::string text, OptionText(value));
    const auto found = option_indices_.find(text);
    if (found != option_indices_.end()) return std::vector{static_cast<double>(found->second)};
    return absl::InvalidArgumentError(absl::StrCat(text, " is not one of the options"));
  }
  if (value.has_real()) return std::vector{value.real()};
  if (value.has_integer()) return std::vector{static_cast<double>(value.integer())};
  if (kind_ == v1::Parameter::kReal || kind_ == v1::Parameter::kInteger) {
    return absl::InvalidArgumentError("must be a number");
  }
  if (value.has_spins() && kind_ == v1::Parameter::kSpins) return Unpack(value.spins(), -1);
  if (value.has_bits() && kind_ == v1::Parameter::kBits) return Unpack(value.bits(), 0);
  if (!value.has_array() || value.array().values().empty() || value.array().shape_size() > 1) {
    return absl::InvalidArgumentError("must be a vector of numbers");
  }
  return std::vector(value.array().values().begin(), value.array().values().end());
}

}  // namespace natgrad::server
