#include "server/http/http_server.h"

#include <httplib.h>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/http/connection_threads.h"
#include "server/http/exchange.h"
#include "server/http/gateway.h"
#include "server/http/page_routes.h"
#include "server/http/site_check.h"
#include "server/session/limits.h"

namespace natgrad::server {
namespace {

// A shutdown waits this long for an idle connection.
constexpr time_t kIdleConnectionSeconds = 2;
constexpr size_t kRequestsPerConnection = 10'000;
constexpr char kAnyPath[] = R"([\s\S]*)";

// The library's default is SO_REUSEPORT, with which a second server would share the port.
void AllowQuickRestart(socket_t socket) {
  const int yes = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  // Simulators that this process starts must not inherit the port.
  fcntl(socket, F_SETFD, FD_CLOEXEC);
}

// No answer is worth fetching in parts, and the library does not check a range against the body.
void IgnoreRanges(const httplib::Request& request) {
  const_cast<httplib::Request&>(request).ranges.clear();
}

absl::StatusOr<std::unique_ptr<httplib::Server>> NewServer(const std::optional<Tls>& tls) {
  if (!tls) return std::make_unique<httplib::Server>();
  absl::Status status = absl::InternalError("OpenSSL cannot start");
  std::unique_ptr<httplib::Server> server =
      std::make_unique<httplib::SSLServer>([&](SSL_CTX& context) {
        status = tls->Configure(context);
        return status.ok();
      });
  NATGRAD_RETURN_IF_ERROR(status);
  return server;
}

// What is checked before any route. Probes come under any name, and have no certificate.
absl::Status Screen(const SiteCheck& sites, const httplib::Request& request) {
  const bool is_probe =
      request.path == "/healthz" || request.path == "/livez" || request.path == "/readyz";
  if (is_probe && request.method == "GET") return absl::OkStatus();
  if (request.ssl != nullptr && SSL_get_verify_mode(request.ssl) != SSL_VERIFY_NONE &&
      SSL_get0_peer_certificate(request.ssl) == nullptr) {
    return absl::UnauthenticatedError("this server needs a client certificate");
  }
  return sites.Check(request);
}

void AddRoutes(Gate& gate, httplib::Server& server) {
  server.Get("/livez", [](const httplib::Request&, httplib::Response& response) {
    response.set_content("ok\n", "text/plain");
  });
  server.Get("/healthz|/readyz", [&gate](const httplib::Request&, httplib::Response& response) {
    const absl::Status health = gate.projects().readiness();
    response.status = health.ok() ? 200 : 503;
    response.set_content(absl::StrCat(health.ok() ? "ok" : health.message(), "\n"), "text/plain");
  });
  AddPageRoutes(server);
  const httplib::Server::Handler without_body = [&gate](const auto& request, auto& response) {
    AnswerApi(gate, request, nullptr, response);
  };
  const httplib::Server::HandlerWithContentReader with_body =
      [&gate](const auto& request, auto& response, const auto& reader) {
        AnswerApi(gate, request, &reader, response);
      };
  server.Get(kAnyPath, without_body).Options(kAnyPath, without_body);
  server.Post(kAnyPath, with_body).Put(kAnyPath, with_body);
  server.Patch(kAnyPath, with_body).Delete(kAnyPath, with_body);
}

// Gives the library's own refusals the form of all others.
httplib::Server::HandlerResponse ExplainRefusal(const httplib::Request& request,
                                                httplib::Response& response) {
  IgnoreRanges(request);
  if (!response.has_header("Content-Type")) {
    Refuse(absl::InvalidArgumentError(
               response.status == 414 ? "the URL is over the limit of 8 KiB"
                                      : "the request is not HTTP/1.1 that this server can read"),
           response.status, response);
  }
  return httplib::Server::HandlerResponse::Handled;
}

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(
    const std::string& host, int port, Gate& gate, const std::optional<Tls>& tls,
    const std::vector<std::string>& public_hosts) {
  NATGRAD_ASSIGN_OR_RETURN(const SiteCheck sites, SiteCheck::For(host, public_hosts));
  NATGRAD_ASSIGN_OR_RETURN(std::unique_ptr<httplib::Server> server, NewServer(tls));
  const auto listener = std::make_shared<socket_t>();
  server->set_socket_options(
      [listener](socket_t socket) { AllowQuickRestart(*listener = socket); });
  server->new_task_queue = [] { return new ConnectionThreads(kMaxHttpConnections); };
  server->set_tcp_nodelay(true);
  server->set_keep_alive_timeout(kIdleConnectionSeconds);
  server->set_keep_alive_max_count(kRequestsPerConnection);
  server->set_default_headers({{"X-Content-Type-Options", "nosniff"},
                               {"Cache-Control", "no-store"},
                               {"X-Frame-Options", "DENY"}});
  server->set_pre_routing_handler([sites](const auto& request, auto& response) {
    IgnoreRanges(request);
    const absl::Status status = Screen(sites, request);
    if (status.ok()) return httplib::Server::HandlerResponse::Unhandled;
    Refuse(status, response);
    return httplib::Server::HandlerResponse::Handled;
  });
  server->set_error_handler(httplib::Server::HandlerWithResponse(ExplainRefusal));
  AddRoutes(gate, *server);
  const int bound =
      port == 0 ? server->bind_to_any_port(host) : (server->bind_to_port(host, port) ? port : -1);
  if (bound < 0) {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot listen for HTTP on ", host, ":", port,
                     ": the port is in use, or the address is not this machine's"));
  }
  // The library's backlog of 5 would drop the connections of workers that start together.
  listen(*listener, SOMAXCONN);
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
