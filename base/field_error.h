// Errors that name the field at fault. Their message reads "FIELD: CAUSE".
#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"

namespace natgrad {

absl::Status FieldError(const std::string& field, const std::string& cause,
                        absl::StatusCode code = absl::StatusCode::kInvalidArgument);

// The same error as seen from further out: "lower" within "real" is "real.lower". An error that
// names no field gets `parent` as its field; OK stays OK.
absl::Status Within(const std::string& parent, const absl::Status& status);

struct FieldViolation {
  std::string field;
  std::string cause;
};

std::optional<FieldViolation> ViolationOf(const absl::Status& status);

// The shortest decimal that reads back as `number`, for messages.
std::string NumberText(double number);

}  // namespace natgrad
