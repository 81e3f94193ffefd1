// Converts the server's errors to gRPC's.
#pragma once

#include <grpcpp/support/status.h>

#include "absl/status/status.h"

namespace natgrad::server {

// Every error gets details, by which a client tells it from an error of gRPC itself or of a proxy.
// The details hold a RetryInfo if the status has a retry hint, or a BadRequest if a field is at
// fault.
grpc::Status ToGrpcStatus(const absl::Status& status);

}  // namespace natgrad::server
