#include "server/http/http_server.h"

#include <httplib.h>

#include "absl/strings/str_cat.h"

namespace natgrad::server {
namespace {

// The library's default is SO_REUSEPORT, with which a second server would share the port.
void AllowQuickRestart(socket_t socket) {
  const int yes = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  // Simulators that this process starts must not inherit the port.
  fcntl(socket, F_SETFD, FD_CLOEXEC);
}

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const std::string& host, int port,
                                                              Service& service) {
  auto server = std::make_unique<httplib::Server>();
  server->set_socket_options(AllowQuickRestart);
  server->set_payload_max_length(0);
  server->Get("/healthz", [&service](const httplib::Request&, httplib::Response& response) {
    const absl::Status health = service.health();
    response.status = health.ok() ? 200 : 503;
    response.set_content(absl::StrCat(health.ok() ? "ok" : health.message(), "\n"), "text/plain");
  });
  const int bound =
      port == 0 ? server->bind_to_any_port(host) : (server->bind_to_port(host, port) ? port : -1);
  if (bound < 0) {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot listen for HTTP on ", host, ":", port,
                     ": the port is in use, or the address is not this machine's"));
  }
  return std::unique_ptr<HttpServer>(new HttpServer(std::move(server), bound));
}

HttpServer::HttpServer(std::unique_ptr<httplib::Server> bound, int port)
    : server_(std::move(bound)), port_(port), listener_([this] { server_->listen_after_bind(); }) {
  // Until then, stop() would do nothing.
  while (!server_->is_running()) std::this_thread::yield();
}

HttpServer::~HttpServer() {
  server_->stop();
  listener_.join();
}

}  // namespace natgrad::server
