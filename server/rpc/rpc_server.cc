#include "server/rpc/rpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>

#include <chrono>
#include <mutex>

#include "grpc/health/v1/health.pb.h"
#include "server/rpc/handlers.h"
#include "server/rpc/transport_settings.h"

namespace natgrad::server {
namespace {

constexpr std::chrono::seconds kShutdownGrace(5);

void EnableHealthAndReflection() {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  // gRPC's health service has no descriptor of its own, so reflection needs this one linked in.
  (void)grpc::health::v1::HealthCheckRequest::descriptor();
}

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const std::optional<Tls>& tls) {
  if (!tls) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(
      tls->client_ca.empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                             : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = tls->client_ca;
  options.pem_key_cert_pairs.push_back({tls->key, tls->chain});
  return grpc::SslServerCredentials(options);
}

class GrpcServer final : public RpcServer {
 public:
  GrpcServer(const std::string& address, Gate& gate, const std::optional<Tls>& tls)
      : gate_(gate), handlers_(gate) {
    static std::once_flag once;
    std::call_once(once, EnableHealthAndReflection);
    grpc::ServerBuilder builder;
    builder.AddListeningPort(address, CredentialsOf(tls), &port_);
    ApplyTransportSettings(builder);
    builder.RegisterService(&handlers_);
    server_ = builder.BuildAndStart();
  }

  ~GrpcServer() override {
    if (!server_) return;
    server_->GetHealthCheckService()->Shutdown();
    server_->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
  }

  bool listening() const { return server_ != nullptr; }
  int port() const override { return port_; }

  void RefreshHealth() override {
    const std::lock_guard lock(health_mutex_);
    const bool serving = gate_.projects().readiness().ok();
    if (std::exchange(serving_, serving) == serving) return;
    for (const char* name : {"", v1::NatgradService::service_full_name()}) {
      server_->GetHealthCheckService()->SetServingStatus(name, serving);
    }
  }

 private:
  Gate& gate_;
  Handlers handlers_;
  int port_ = 0;
  std::mutex health_mutex_;
  bool serving_ = false;  // Guarded by health_mutex_.
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(const std::string& address, Gate& gate,
                                                            const std::optional<Tls>& tls) {
  auto server = std::make_unique<GrpcServer>(address, gate, tls);
  if (!server->listening()) {
    return absl::FailedPreconditionError(
        "cannot listen on " + address +
        ": the port is in use, or the address is not this machine's");
  }
  server->RefreshHealth();
  return server;
}

}  // namespace natgrad::server
