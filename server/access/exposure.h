#pragma once

#include <string>

#include "absl/status/status.h"
#include "server/access/options.h"

namespace natgrad::server {

// Refuses to listen beyond loopback without tokens, unless the options allow it, and warns of what
// is allowed but unsafe. `host` has no brackets, and `flag` is where it came from.
absl::Status CheckExposure(const std::string& flag, const std::string& host,
                           const AccessOptions& options);

}  // namespace natgrad::server
