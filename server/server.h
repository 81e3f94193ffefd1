// The server's entry point: puts together the store, the projects, access control and the two
// transports.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "server/access/options.h"
#include "server/session/project_limits.h"
#include "server/store/location.h"

namespace natgrad::server {

struct ServerOptions {
  // HOST:PORT for gRPC. Port 0 takes a free one.
  std::string listen = "127.0.0.1:0";
  // HOST:PORT for HTTP. Unset: no HTTP.
  std::optional<std::string> http;
  StoreLocation store;
  AccessOptions access;
  ProjectLimits limits;
};

// A running server. Destroying it answers the calls in progress, refuses new ones, saves the
// optimizers' state and closes the store. It logs through spdlog's default logger.
class Server {
 public:
  // Starts serving. If a port or the data folder is in use, the error says which.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);

  virtual ~Server() = default;

  // Makes readiness checks fail from now on, so that load balancers send calls elsewhere. Calls are
  // still served.
  virtual void BeginDrain() = 0;

  // HOST:PORT for gRPC and for HTTP, with the ports that were actually bound.
  virtual std::string address() const = 0;
  virtual std::optional<std::string> http_address() const = 0;

  // Whether sessions were read over HTTP within `period`, as they are by an open dashboard.
  virtual bool WasPolledWithin(std::chrono::seconds period) const = 0;
};

}  // namespace natgrad::server
