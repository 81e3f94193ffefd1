// Keeps natgrad's credentials from simulators, and out of the texts that a session stores.
#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace natgrad::worker {

// Whether the environment variable holds one of natgrad's credentials, or says where one is.
bool IsSecretVariable(absl::string_view name);

// Replaces the values of those variables with their names. A simulator can still come by a value,
// as when its shell reads the profile that exports it.
std::string WithoutSecrets(absl::string_view text);

}  // namespace natgrad::worker
