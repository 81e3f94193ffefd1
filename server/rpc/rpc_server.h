// The gRPC transport.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/access/gate.h"
#include "server/access/options.h"
#include "server/access/tls.h"
#include "server/request/request_memory.h"

namespace natgrad::server {

// Serves the API over gRPC, with health checks and reflection. Destroying it answers the calls in
// progress.
class RpcServer {
 public:
  // `host` has no brackets, and port 0 takes a free one. The gate and the memory must outlive the
  // server.
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(const std::string& host, int port,
                                                          const AccessOptions& access,
                                                          const std::optional<Tls>& tls, Gate& gate,
                                                          RequestMemory& memory);

  virtual ~RpcServer() = default;

  virtual int port() const = 0;

  // Tells health checks whether the service accepts writes.
  virtual void RefreshHealth() = 0;
};

}  // namespace natgrad::server
