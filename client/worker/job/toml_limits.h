// Guards the TOML parser against files that are too deep or have too many keys.
#pragma once

#include <string>

#include "absl/status/status.h"

namespace natgrad::worker {

// Refuses a text that would overflow the TOML parser's stack, or keep it busy for minutes. The
// error's field is the line.
absl::Status CheckTomlLimits(const std::string& text);

}  // namespace natgrad::worker
