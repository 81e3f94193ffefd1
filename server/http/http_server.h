// The HTTP transport.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "server/access/gate.h"
#include "server/access/options.h"
#include "server/access/tls.h"
#include "server/request/request_memory.h"

namespace natgrad::server {

// Serves the API as JSON, the dashboard, the metrics and the health checks. Destroying it answers
// the calls in progress, and waits for no client that has yet to send its request.
class HttpServer {
 public:
  // `host` has no brackets, and port 0 takes a free one. The gate and the memory must outlive the
  // server.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const std::string& host, int port,
                                                           const AccessOptions& access,
                                                           const std::optional<Tls>& tls,
                                                           Gate& gate, RequestMemory& memory);

  virtual ~HttpServer() = default;

  virtual int port() const = 0;
  // When sessions were last read, as an open dashboard does every second, or nullopt if never.
  virtual std::optional<std::chrono::steady_clock::time_point> last_poll() const = 0;
};

}  // namespace natgrad::server
