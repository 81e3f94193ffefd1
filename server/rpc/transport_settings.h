// The settings of gRPC's server, kept apart so that the benchmarks' echo server can use the same.
#pragma once

#include <grpcpp/server_builder.h>

namespace natgrad::server {

// Sets the number of threads, the limits on messages, and keepalive.
void ApplyTransportSettings(grpc::ServerBuilder& builder);

}  // namespace natgrad::server
