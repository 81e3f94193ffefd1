// The steps around every API call, shared by gRPC and HTTP.
#pragma once

#include <string_view>

#include "absl/functional/function_ref.h"
#include "server/access/gate.h"

namespace natgrad::server {

// Passes a call through the gate, runs `serve` if it is admitted, and records the outcome in the
// metrics and the log. An exception in `serve` fails only this call.
absl::Status TalliedCall(Gate& gate, std::string_view authorization, Method method,
                         absl::FunctionRef<absl::Status(const Caller&)> serve);

}  // namespace natgrad::server
