#include "server/request/json_scalar.h"

#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/duration.pb.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/timestamp.pb.h"
#include "google/protobuf/util/time_util.h"
#include "natgrad/v1/trial.pb.h"
#include "re2/re2.h"
#include "server/request/excerpt.h"

namespace natgrad::server {
namespace {

using google::protobuf::FieldDescriptor;
using Kind = JsonScalar::Kind;

absl::string_view TextOf(const JsonScalar& scalar) {
  return {scalar.text.data(), scalar.text.size()};
}

bool IsDuration(const FieldDescriptor& field) {
  return field.message_type() == google::protobuf::Duration::descriptor();
}

bool IsTimestamp(const FieldDescriptor& field) {
  return field.message_type() == google::protobuf::Timestamp::descriptor();
}

// Whether the field holds what a simulator computed: numbers of a Result, such as its value,
// constraints or metrics, or the value of a Measurement.
bool IsSimulatorOutput(const FieldDescriptor& field) {
  const google::protobuf::Descriptor* owner = field.containing_type();
  if (owner->options().map_entry()) owner = owner->containing_type();
  if (owner == v1::Measurement::descriptor()) return field.name() == "value";
  return owner == v1::Result::descriptor() && field.type() == FieldDescriptor::TYPE_DOUBLE;
}

std::optional<double> ToReal(const JsonScalar& scalar) {
  double real = 0;
  return absl::SimpleAtod(TextOf(scalar), &real) ? std::optional(real) : std::nullopt;
}

// Parses an integer, and returns the bits of its varint. A whole number in floating-point form is
// accepted, because programs that have only doubles write 1000000 as 1e+06.
template <typename Integer>
std::optional<uint64_t> ToInteger(const JsonScalar& scalar) {
  Integer integer = 0;
  if (absl::SimpleAtoi(TextOf(scalar), &integer)) return integer;
  const std::optional<double> real = ToReal(scalar);
  using Limits = std::numeric_limits<Integer>;
  if (!real || *real != std::trunc(*real) || *real <= static_cast<double>(Limits::min()) - 1 ||
      *real >= std::ldexp(1.0, Limits::digits)) {
    return std::nullopt;
  }
  return static_cast<Integer>(*real);
}

std::optional<uint64_t> ToEnum(const JsonScalar& scalar,
                               const google::protobuf::EnumDescriptor& type) {
  if (scalar.kind == Kind::kNull && &type == google::protobuf::NullValue_descriptor()) return 0;
  if (const auto* value = type.FindValueByName(Excerpt(scalar.text))) return value->number();
  return ToInteger<int32_t>(scalar);
}

std::optional<uint64_t> ToVarint(const JsonScalar& scalar, const FieldDescriptor& field) {
  switch (field.type()) {
    case FieldDescriptor::TYPE_INT32:
      return ToInteger<int32_t>(scalar);
    case FieldDescriptor::TYPE_INT64:
      return ToInteger<int64_t>(scalar);
    case FieldDescriptor::TYPE_UINT32:
      return ToInteger<uint32_t>(scalar);
    case FieldDescriptor::TYPE_UINT64:
      return ToInteger<uint64_t>(scalar);
    case FieldDescriptor::TYPE_ENUM:
      return ToEnum(scalar, *field.enum_type());
    case FieldDescriptor::TYPE_BOOL:
      if (scalar.text != "true" && scalar.text != "false") return std::nullopt;
      return scalar.text == "true" ? 1 : 0;
    default:
      return std::nullopt;
  }
}

// Parses a Duration or a Timestamp, and returns its wire format.
std::optional<std::string> ToTime(const JsonScalar& scalar, const FieldDescriptor& field) {
  using google::protobuf::util::TimeUtil;
  // The form is checked first, as TimeUtil reads a bare "s" as zero and lets long numbers overflow.
  static const RE2 duration_form(R"(-?\d{1,12}(\.\d{1,9})?s)");
  const std::string text = Excerpt(scalar.text);
  if (google::protobuf::Duration duration; IsDuration(field) &&
                                           RE2::FullMatch(text, duration_form) &&
                                           TimeUtil::FromString(text, &duration)) {
    return duration.SerializeAsString();
  }
  if (google::protobuf::Timestamp time; IsTimestamp(field) && TimeUtil::FromString(text, &time)) {
    return time.SerializeAsString();
  }
  return std::nullopt;
}

std::optional<std::string> ToBytes(const JsonScalar& scalar, const FieldDescriptor& field) {
  if (field.type() != FieldDescriptor::TYPE_BYTES) return ToTime(scalar, field);
  std::string bytes;
  const bool decoded = absl::Base64Unescape(TextOf(scalar), &bytes) ||
                       absl::WebSafeBase64Unescape(TextOf(scalar), &bytes);
  return decoded ? std::optional(std::move(bytes)) : std::nullopt;
}

bool TryToWrite(const JsonScalar& scalar, const FieldDescriptor& field, WireWriter& writer) {
  switch (field.type()) {
    case FieldDescriptor::TYPE_DOUBLE: {
      const bool is_nan = scalar.kind == Kind::kNull && IsSimulatorOutput(field);
      const std::optional<double> real = is_nan ? std::nan("") : ToReal(scalar);
      if (real) writer.AddDouble(field.number(), *real);
      return real.has_value();
    }
    case FieldDescriptor::TYPE_STRING:
      if (scalar.kind == Kind::kString) writer.AddBytes(field.number(), scalar.text);
      return scalar.kind == Kind::kString;
    case FieldDescriptor::TYPE_BYTES:
    case FieldDescriptor::TYPE_MESSAGE: {
      const std::optional<std::string> bytes =
          scalar.kind == Kind::kString ? ToBytes(scalar, field) : std::nullopt;
      if (bytes) writer.AddBytes(field.number(), *bytes);
      return bytes.has_value();
    }
    default: {
      const std::optional<uint64_t> bits = ToVarint(scalar, field);
      if (bits) writer.AddInteger(field.number(), *bits);
      return bits.has_value();
    }
  }
}

// Returns the field of google.protobuf.Value that holds a scalar of this kind.
const FieldDescriptor& FieldOfAnyValue(Kind kind) {
  using google::protobuf::Value;
  int number = Value::kStringValueFieldNumber;
  if (kind == Kind::kNull) number = Value::kNullValueFieldNumber;
  if (kind == Kind::kBool) number = Value::kBoolValueFieldNumber;
  if (kind == Kind::kNumber) number = Value::kNumberValueFieldNumber;
  return *Value::descriptor()->FindFieldByNumber(number);
}

std::string ExpectedForm(const FieldDescriptor& field) {
  if (const google::protobuf::EnumDescriptor* type = field.enum_type()) {
    std::vector<std::string> names(type->value_count());
    for (int i = 0; i < names.size(); ++i) names[i] = type->value(i)->name();
    return "one of " + absl::StrJoin(names, ", ");
  }
  if (IsDuration(field)) return R"(a duration such as "1.5s")";
  if (IsTimestamp(field)) return R"(a time such as "2030-01-31T12:00:00Z")";
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return "an object";
    case FieldDescriptor::CPPTYPE_STRING:
      return field.type() == FieldDescriptor::TYPE_BYTES ? "Base64" : "a string";
    case FieldDescriptor::CPPTYPE_BOOL:
      return "true or false";
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return "a number";
    default:
      return absl::StrCat("a whole number that fits ", field.type_name());
  }
}

}  // namespace

absl::Status WriteScalar(const JsonScalar& scalar, const FieldDescriptor& field,
                         WireWriter& writer) {
  if (field.message_type() == google::protobuf::Value::descriptor()) {
    const size_t begun = writer.BeginMessage(field.number());
    absl::Status status = WriteScalar(scalar, FieldOfAnyValue(scalar.kind), writer);
    writer.EndMessage(begun);
    return status;
  }
  if (TryToWrite(scalar, field, writer)) return absl::OkStatus();
  const char* quote = scalar.kind == Kind::kString ? "\"" : "";
  return WrongForm(absl::StrCat(quote, Excerpt(scalar.text), quote), field);
}

bool NullLeavesUnset(const FieldDescriptor& field) {
  // In a v1::Value, null is a real value, as in {"none": null}.
  if (field.containing_type() == v1::Value::descriptor()) return false;
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_STRING:
    case FieldDescriptor::CPPTYPE_BOOL:
    case FieldDescriptor::CPPTYPE_ENUM:
      return true;
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return !IsDuration(field);
    default:
      return false;
  }
}

bool TakesObject(const FieldDescriptor& field) {
  return field.message_type() != nullptr && !IsDuration(field) && !IsTimestamp(field);
}

absl::Status WrongForm(std::string_view found, const FieldDescriptor& field) {
  return absl::InvalidArgumentError(
      absl::StrCat("is ", std::string(found), "; it must be ", ExpectedForm(field)));
}

}  // namespace natgrad::server
