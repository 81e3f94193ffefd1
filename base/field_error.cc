#include "base/field_error.h"

#include <array>
#include <charconv>

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"

namespace natgrad {
namespace {

constexpr char kFieldPayload[] = "natgrad/field";
constexpr absl::string_view kSeparator = ": ";

}  // namespace

absl::Status FieldError(const std::string& field, const std::string& cause, absl::StatusCode code) {
  absl::Status status(code, absl::StrCat(field, kSeparator, cause));
  status.SetPayload(kFieldPayload, absl::Cord(field));
  return status;
}

absl::Status Within(const std::string& parent, const absl::Status& status) {
  if (status.ok()) return status;
  const std::optional<FieldViolation> violation = ViolationOf(status);
  if (!violation) return FieldError(parent, std::string(status.message()), status.code());
  const char* dot = violation->field.starts_with('[') ? "" : ".";
  return FieldError(absl::StrCat(parent, dot, violation->field), violation->cause, status.code());
}

std::optional<FieldViolation> ViolationOf(const absl::Status& status) {
  const auto field = status.GetPayload(kFieldPayload);
  if (!field) return std::nullopt;
  return FieldViolation{std::string(*field),
                        std::string(status.message().substr(field->size() + kSeparator.size()))};
}

std::string NumberText(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

}  // namespace natgrad
