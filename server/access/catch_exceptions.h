// Keeps an exception from ending the server.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace natgrad::server {

// Turns an exception of `work` into a status, and logs it. The project throws none, but the
// standard library does, as when memory runs out, and that must fail one call and not the server.
absl::Status CatchExceptions(absl::FunctionRef<absl::Status()> work);

}  // namespace natgrad::server
