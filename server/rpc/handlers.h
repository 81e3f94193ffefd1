// Connects the gRPC methods of the API to the service.
#pragma once

#include "server/access/gate.h"
#include "server/rpc/raw_service.h"

namespace natgrad::server {

// Adds the methods of natgrad.v1.NatgradService. Each passes the gate before it reads its message.
void AddApiHandlers(Gate& gate, RawService& service);

}  // namespace natgrad::server
