#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/access/gate.h"
#include "server/access/tls.h"

namespace natgrad::server {

// The service over gRPC, with health checks and reflection. Destroying it answers the calls in
// progress.
class RpcServer {
 public:
  // The gate must outlive the server.
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(const std::string& address, Gate& gate,
                                                          const std::optional<Tls>& tls);

  virtual ~RpcServer() = default;

  virtual int port() const = 0;

  // Tells health checks whether the service accepts writes.
  virtual void RefreshHealth() = 0;
};

}  // namespace natgrad::server
