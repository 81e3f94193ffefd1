// gRPC's reflection service, with which tools such as grpcurl discover the API.
#pragma once

#include <grpcpp/server_builder.h>

#include "server/rpc/arrivals.h"

namespace natgrad::server {

// Adds gRPC's own reflection service, with the limits of a small request on each of its streams.
// The arrivals must outlive the server.
void AddReflection(Arrivals& arrivals, grpc::ServerBuilder& builder);

// gRPC adds reflection to every server of a process that links it, unless this is called.
void LeaveOutReflection(grpc::ServerBuilder& builder);

}  // namespace natgrad::server
