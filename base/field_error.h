// Errors that name the field at fault. The message reads "FIELD: CAUSE". The field is also attached
// to the status as a payload, so that no caller has to parse the message.
#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"

namespace natgrad {

absl::Status FieldError(const std::string& field, const std::string& cause,
                        absl::StatusCode code = absl::StatusCode::kInvalidArgument);

// Prefixes an error's field with its parent: "lower" within "real" becomes "real.lower". An error
// without a field gets `parent` as its field, and OK stays OK.
absl::Status Within(const std::string& parent, const absl::Status& status);

struct FieldViolation {
  std::string field;
  std::string cause;
};

// Returns the field and the cause of an error made by FieldError, and nothing for any other status.
std::optional<FieldViolation> ViolationOf(const absl::Status& status);

// The shortest decimal that reads back as `number`, for messages.
std::string NumberText(double number);

}  // namespace natgrad
