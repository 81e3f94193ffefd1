#pragma once

#include <functional>

#include "absl/status/status.h"

namespace natgrad::server {

// A long call runs this between its steps, and ends with the error that it returns, as when the
// client has left or its token was revoked.
using StopCheck = std::function<absl::Status()>;

}  // namespace natgrad::server
