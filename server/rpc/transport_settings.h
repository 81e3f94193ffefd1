#pragma once

#include <grpcpp/server_builder.h>

namespace natgrad::server {

// Sets the threads, limits and keepalive. The benchmarks' echo server has the same.
void ApplyTransportSettings(grpc::ServerBuilder& builder);

}  // namespace natgrad::server
