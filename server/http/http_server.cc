#include "server/http/http_server.h"

#include <openssl/ssl.h>

#include <atomic>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/http/gateway.h"
#include "server/http/page_routes.h"
#include "server/http/protocol/connection_server.h"
#include "server/http/site_check.h"
#include "server/net/listener.h"
#include "server/net/socket_owner.h"

namespace natgrad::server {
namespace {

// Answers a health check, or returns nullopt for any other path. Health checks may come from any
// user, under any host name and with no certificate, since they reveal only whether the server is
// healthy.
std::optional<HttpResponse> AnswerProbe(const Projects& projects, const std::string& path) {
  if (path != "/livez" && path != "/healthz" && path != "/readyz") return std::nullopt;
  const absl::Status health = path == "/livez" ? absl::OkStatus() : projects.readiness();
  return HttpResponse{.status = health.ok() ? 200 : 503,
                      .content_type = "text/plain",
                      .body = absl::StrCat(health.ok() ? "ok" : health.message(), "\n")};
}

absl::Status CheckCaller(const SiteCheck& sites, const HttpRequest& request) {
  if (request.from_other_user) return OtherUserError();
  if (request.tls != nullptr && SSL_get_verify_mode(request.tls) != SSL_VERIFY_NONE &&
      SSL_get0_peer_certificate(request.tls) == nullptr) {
    return absl::UnauthenticatedError("this server needs a client certificate");
  }
  return sites.Check(request);
}

// Answers the requests that need no thread: health checks, refusals and the dashboard's files.
// Returns nullopt for a call of the API.
std::optional<HttpResponse> AnswerAtOnce(const Projects& projects, const SiteCheck& sites,
                                         const HttpRequest& request) {
  const bool only_reads = request.method == "GET" || request.method == "HEAD";
  if (only_reads) {
    if (std::optional<HttpResponse> probe = AnswerProbe(projects, request.path())) return probe;
  }
  if (const absl::Status status = CheckCaller(sites, request); !status.ok()) return Refusal(status);
  return only_reads ? PageAt(request.path()) : std::nullopt;
}

using PollTime = std::atomic<std::chrono::steady_clock::time_point>;

class ListeningHttpServer final : public HttpServer {
 public:
  ListeningHttpServer(std::unique_ptr<HttpConnectionServer> connections,
                      std::unique_ptr<Listener> listener, bool own_user_only,
                      std::shared_ptr<const PollTime> last_poll)
      : last_poll_(std::move(last_poll)),
        connections_(std::move(connections)),
        listener_(std::move(listener)) {
    listener_->Start([this, own_user_only](OwnedSocket socket) {
      const bool from_other_user = own_user_only && !PeerIsOwnUser(socket.get());
      connections_->Serve(std::move(socket), from_other_user);
    });
  }

  int port() const override { return listener_->port(); }

  std::optional<std::chrono::steady_clock::time_point> last_poll() const override {
    const auto time = last_poll_->load();
    return time.time_since_epoch().count() == 0 ? std::nullopt : std::optional(time);
  }

 private:
  std::shared_ptr<const PollTime> last_poll_;
  std::unique_ptr<HttpConnectionServer> connections_;
  std::unique_ptr<Listener> listener_;  // Last, so that it is destroyed first.
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const std::string& host, int port,
                                                              const AccessOptions& access,
                                                              const std::optional<Tls>& tls,
                                                              Gate& gate, RequestMemory& memory) {
  NATGRAD_ASSIGN_OR_RETURN(const SiteCheck sites, SiteCheck::For(host, access.http_hosts));
  auto listener = Listener::Bind(host, port);
  if (!listener.ok()) {
    return absl::FailedPreconditionError(absl::StrCat("cannot listen for HTTP on ", host, ":", port,
                                                      ": ", listener.status().message()));
  }
  const auto last_poll = std::make_shared<PollTime>();
  const auto answer_api = [&gate, &memory, last_poll](const HttpRequest& request) {
    if (request.method == "GET" && request.path().starts_with("/v1/sessions")) {
      *last_poll = std::chrono::steady_clock::now();
    }
    return AnswerApi(gate, memory, request);
  };
  HttpRoutes routes{
      .answer_at_once = std::bind_front(AnswerAtOnce, std::cref(gate.projects()), sites),
      .answer_on_thread = answer_api};
  NATGRAD_ASSIGN_OR_RETURN(auto connections, HttpConnectionServer::Start(std::move(routes), tls));
  return std::make_unique<ListeningHttpServer>(std::move(connections), *std::move(listener),
                                               access.AdmitsOnlyOwnUser(), last_poll);
}

}  // namespace natgrad::server
