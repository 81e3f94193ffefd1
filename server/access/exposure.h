// Guards against opening a server to the network by accident.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "server/access/options.h"

namespace natgrad::server {

// Refuses to listen beyond loopback without tokens, unless the options allow it, and logs a warning
// about what is allowed but unsafe. `host` has no brackets, and `flag` is the flag that gave it.
absl::Status CheckExposure(const std::string& flag, const std::string& host,
                           const AccessOptions& options);

}  // namespace natgrad::server
