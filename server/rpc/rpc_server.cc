#include "server/rpc/rpc_server.h"

#include <fcntl.h>
#include <grpcpp/grpcpp.h>
#include <sys/socket.h>

#include <chrono>
#include <deque>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "natgrad/v1/service.grpc.pb.h"
#include "server/net/listener.h"
#include "server/net/socket_owner.h"
#include "server/rpc/handlers.h"
#include "server/rpc/health.h"
#include "server/rpc/reflection.h"
#include "server/rpc/transport_settings.h"

namespace natgrad::server {
namespace {

// How long calls in progress may take to finish at shutdown. The time was not tuned.
constexpr std::chrono::seconds kShutdownGrace(5);
// The TCP_USER_TIMEOUT that gRPC sets on the sockets that it accepts itself.
constexpr std::chrono::seconds kUnacknowledgedTime(20);
// Keeps other users from exhausting the process's file descriptors. The number was not tuned.
constexpr size_t kMaxConnectionsOfOtherUsers = 64;

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const std::optional<Tls>& tls) {
  if (!tls) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(
      tls->client_ca.empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                             : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = tls->client_ca;
  options.pem_key_cert_pairs.push_back({tls->key, tls->chain});
  return grpc::SslServerCredentials(options);
}

// A grpc::Server that serves the connections that it is handed.
class ConnectionServer {
 public:
  ConnectionServer(Arrivals& arrivals, RequestMemory& memory)
      : arrivals_(arrivals), memory_(memory) {}

  ~ConnectionServer() {
    if (server_) server_->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
  }

  grpc::ServerBuilder& builder() { return builder_; }

  RawService& AddService(const std::string& full_name) {
    return services_.emplace_back(full_name, arrivals_, memory_);
  }

  bool Start(const std::optional<Tls>& tls) {
    ApplyTransportSettings(builder_);
    for (RawService& service : services_) builder_.RegisterService(&service);
    acceptor_ = builder_.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
        CredentialsOf(tls));
    server_ = builder_.BuildAndStart();
    return server_ != nullptr;
  }

  void Serve(OwnedSocket socket, int listening_socket) {
    EndWhenUnacknowledgedFor(kUnacknowledgedTime, socket);
    arrivals_.NoteConnection(socket.get());
    grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
    // Current releases of gRPC drop a connection that names no listener.
    connection.listener_fd = listening_socket;
    connection.fd = socket.Release();
    acceptor_->HandleNewConnection(&connection);
  }

 private:
  Arrivals& arrivals_;
  RequestMemory& memory_;
  std::deque<RawService> services_;
  grpc::ServerBuilder builder_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor_;
  std::unique_ptr<grpc::Server> server_;
};

// Makes every method of the API and of reflection answer with the refusal for other users.
void AddRefusals(ConnectionServer& server) {
  const auto refuse = [](RawCall&, const RawService::Send&) { return OtherUserError(); };
  RawService& api = server.AddService(v1::NatgradService::service_full_name());
  for (const MethodRule& rule : kMethodRules) api.AddUnary(rule.name, refuse);
  for (const char* version : {"v1alpha", "v1"}) {
    server.AddService(absl::StrCat("grpc.reflection.", version, ".ServerReflection"))
        .AddUnary("ServerReflectionInfo", refuse);
  }
  LeaveOutReflection(server.builder());
}

// Decides once, when a connection is accepted, which user it comes from. If the server admits only
// its own user, the connections of others go to a second grpc::Server that can only refuse calls
// and answer health checks.
class GrpcServer final : public RpcServer {
 public:
  GrpcServer(std::unique_ptr<Listener> listener, Gate& gate, RequestMemory& memory)
      : gate_(gate),
        port_(listener->port()),
        listening_socket_(listener->descriptor()),
        arrivals_(memory),
        admitting_(arrivals_, memory),
        refusing_(arrivals_, memory),
        listener_(std::move(listener)) {}

  ~GrpcServer() override { health_.End(); }

  bool Serve(const AccessOptions& access, const std::optional<Tls>& tls) {
    constexpr char kHealthService[] = "grpc.health.v1.Health";
    RefreshHealth();
    AddApiHandlers(gate_, admitting_.AddService(v1::NatgradService::service_full_name()));
    health_.AddHandlers(admitting_.AddService(kHealthService));
    AddReflection(arrivals_, admitting_.builder());
    if (!admitting_.Start(tls)) return false;
    const bool own_user_only = access.AdmitsOnlyOwnUser();
    if (own_user_only) {
      AddRefusals(refusing_);
      health_.AddHandlers(refusing_.AddService(kHealthService));
      if (!refusing_.Start(tls)) return false;
    }
    listener_->Start([this, own_user_only](OwnedSocket socket) {
      if (own_user_only && !PeerIsOwnUser(socket.get())) return Refuse(std::move(socket));
      admitting_.Serve(std::move(socket), listening_socket_);
    });
    return true;
  }

  int port() const override { return port_; }

  void RefreshHealth() override {
    // Without the lock, an earlier reading of the readiness could overwrite a later one.
    const std::lock_guard lock(health_mutex_);
    health_.SetServing(gate_.projects().readiness().ok());
  }

 private:
  void Refuse(OwnedSocket socket) {
    refused_.emplace_back(fcntl(socket.get(), F_DUPFD_CLOEXEC, 0));
    refusing_.Serve(std::move(socket), listening_socket_);
    if (refused_.size() <= kMaxConnectionsOfOtherUsers) return;
    shutdown(refused_.front().get(), SHUT_RDWR);
    refused_.pop_front();
  }

  Gate& gate_;
  const int port_;
  const int listening_socket_;
  std::mutex health_mutex_;
  // Each member uses those above it, and so must be destroyed before them.
  Health health_;
  Arrivals arrivals_;
  ConnectionServer admitting_;
  ConnectionServer refusing_;
  // Duplicate descriptors of the newest refused connections, through which the oldest can be shut
  // down. Only the listener's thread uses them.
  std::deque<OwnedSocket> refused_;
  std::unique_ptr<Listener> listener_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(const std::string& host, int port,
                                                            const AccessOptions& access,
                                                            const std::optional<Tls>& tls,
                                                            Gate& gate, RequestMemory& memory) {
  // As on any gRPC server, 0.0.0.0 covers IPv6 too.
  auto listener = Listener::Bind(host == "0.0.0.0" ? "::" : host, port);
  if (!listener.ok()) {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot listen on ", host, ":", port, ": ", listener.status().message()));
  }
  if (access.AdmitsOnlyOwnUser()) {
    NATGRAD_RETURN_IF_ERROR(CheckThatOwnersAreKnown((*listener)->descriptor()));
  }
  auto server = std::make_unique<GrpcServer>(*std::move(listener), gate, memory);
  if (!server->Serve(access, tls)) return absl::InternalError("gRPC cannot start");
  return server;
}

}  // namespace natgrad::server
