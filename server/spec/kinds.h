// Translates each kind of parameter from the API's message to the struct that core searches.
#pragma once

#include "absl/status/statusor.h"
#include "core/space/parameter.h"
#include "natgrad/v1/space.pb.h"

namespace natgrad::server {

// Checks only what core cannot see, such as an unset bound; Space::Create checks the rest. Errors
// name fields within the parameter.
absl::StatusOr<ParameterKind> ToCoreKind(const v1::Parameter& parameter);

}  // namespace natgrad::server
