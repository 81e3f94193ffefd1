// The rules of each kind of parameter, and the variables that it stands for.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/space/parameter.h"
#include "core/space/variable.h"

namespace natgrad {

// Checks the name of a parameter or of a derived value. An error names no field.
absl::Status CheckNameText(const std::string& name);

// Adds the parameter's name to the cause of an error that has a field.
absl::Status NameInCause(const std::string& name, const absl::Status& status);

// Checks a parameter, and returns its variables. Errors name fields within the parameter, such as
// "real.lower" or "initial".
absl::StatusOr<std::vector<Variable>> VariablesOf(const Parameter& parameter);

// Whether the parameter's value is a list or a matrix, even one with a single element.
bool HasElements(const Parameter& parameter);

}  // namespace natgrad
