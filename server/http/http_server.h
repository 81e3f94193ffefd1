#pragma once

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "server/access/gate.h"
#include "server/access/tls.h"

namespace httplib {
class Server;
}  // namespace httplib

namespace natgrad::server {

// Serves the API as JSON, the metrics and the health checks.
class HttpServer {
 public:
  // Port 0 takes a free one. The gate must outlive the server.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(
      const std::string& host, int port, Gate& gate, const std::optional<Tls>& tls,
      const std::vector<std::string>& public_hosts);

  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  int port() const { return port_; }

 private:
  HttpServer(std::unique_ptr<httplib::Server> bound, int port);

  std::unique_ptr<httplib::Server> server_;
  int port_;
  std::thread listener_;
};

}  // namespace natgrad::server
