#include "client/cpp/field_path.h"

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "base/field_error.h"

namespace natgrad::client {

std::optional<ElementError> ErrorInList(const absl::Status& status, std::string_view list) {
  const std::optional<FieldViolation> violation = ViolationOf(status);
  if (!violation) return std::nullopt;
  absl::string_view path = violation->field;
  if (!absl::ConsumePrefix(&path, std::string(list) + "[")) return std::nullopt;
  const size_t bracket = path.find(']');
  int index = 0;
  if (bracket == absl::string_view::npos || !absl::SimpleAtoi(path.substr(0, bracket), &index)) {
    return std::nullopt;
  }
  const std::string inside(absl::StripPrefix(path.substr(bracket + 1), "."));
  return ElementError{index, inside.empty() ? absl::Status(status.code(), violation->cause)
                                            : FieldError(inside, violation->cause, status.code())};
}

std::vector<std::string> EnclosingFields(const std::string& path) {
  std::vector<std::string> fields;
  for (size_t end = path.size(); end != std::string::npos && end > 0;
       end = path.find_last_of(".[", end - 1)) {
    fields.push_back(path.substr(0, end));
  }
  return fields;
}

}  // namespace natgrad::client
