#pragma once

#include <grpcpp/support/status.h>

#include "absl/status/status.h"

namespace natgrad::server {

// Every error has details, by which a client tells it from an error that gRPC or a proxy made up.
// A BadRequest is among them when a field is at fault.
grpc::Status ToGrpcStatus(const absl::Status& status);

}  // namespace natgrad::server
