// Keeps natgrad's credentials from simulators, and out of the texts that a session stores.
#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace natgrad::worker {

// Whether the environment variable holds one of natgrad's credentials, or says where one is.
bool IsSecretVariable(absl::string_view name);

// Replaces the values of those variables in `text` with their names. A simulator does not inherit
// them, but may still learn one, as when its shell reads the profile that exports it.
std::string WithoutSecrets(absl::string_view text);

}  // namespace natgrad::worker
