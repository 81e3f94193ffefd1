#pragma once

#include <string_view>

#include "absl/functional/function_ref.h"
#include "server/access/gate.h"

namespace natgrad::server {

// Admits a call and serves it, and notes its outcome in the metrics and the log. An exception
// fails the call alone.
absl::Status TalliedCall(Gate& gate, std::string_view authorization, Method method,
                         absl::FunctionRef<absl::Status(const Caller&)> serve);

}  // namespace natgrad::server
