#pragma once

#include <grpcpp/support/status.h>

#include "absl/status/status.h"

namespace natgrad::server {

// With a BadRequest among the details when a field is at fault.
grpc::Status ToGrpcStatus(const absl::Status& status);

}  // namespace natgrad::server
