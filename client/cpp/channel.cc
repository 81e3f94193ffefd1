#include "client/cpp/channel.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <fstream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"

namespace natgrad::client {
namespace {

constexpr int kMaxMessageBytes = 64 << 20;
constexpr size_t kMaxPemBytes = 4 << 20;

// Reads a PEM file, or nothing if the path is empty. `what` names the file in errors, and `kind` is
// the end of the PEM label that it must hold, such as "PRIVATE KEY".
absl::StatusOr<std::string> ReadPem(const std::string& what, const std::string& path,
                                    const std::string& kind) {
  if (path.empty()) return std::string();
  const std::string field = absl::StrCat(what, " ", path);
  std::ifstream file(path, std::ios::binary);
  std::string text(kMaxPemBytes + 1, '\0');
  text.resize(file.read(text.data(), std::ssize(text)).gcount());
  if (!file.is_open() || file.bad()) return FieldError(field, "cannot be read");
  if (text.size() > kMaxPemBytes) return FieldError(field, "is over the limit of 4 MiB");
  if (!absl::StrContains(text, kind + "-----")) return FieldError(field, "holds no PEM " + kind);
  if (kind == "PRIVATE KEY" && absl::StrContains(text, "ENCRYPTED")) {
    return FieldError(field, "must have no passphrase");
  }
  return text;
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> Credentials(
    const std::optional<TlsOptions>& tls) {
  if (!tls) return grpc::InsecureChannelCredentials();
  if (tls->cert.empty() != tls->key.empty()) {
    return FieldError("tls", "needs both a client certificate and its key, or neither");
  }
  grpc::SslCredentialsOptions pem;
  NATGRAD_ASSIGN_OR_RETURN(pem.pem_root_certs, ReadPem("the TLS CA", tls->ca, "CERTIFICATE"));
  NATGRAD_ASSIGN_OR_RETURN(pem.pem_cert_chain,
                           ReadPem("the TLS certificate", tls->cert, "CERTIFICATE"));
  NATGRAD_ASSIGN_OR_RETURN(pem.pem_private_key, ReadPem("the TLS key", tls->key, "PRIVATE KEY"));
  return grpc::SslCredentials(pem);
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const std::string& address,
                                                           const std::optional<TlsOptions>& tls) {
  NATGRAD_ASSIGN_OR_RETURN(const auto credentials, Credentials(tls));
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
  arguments.SetMaxSendMessageSize(kMaxMessageBytes);
  // With keepalive on, gRPC also drops a connection whose bytes go unacknowledged for the timeout,
  // so a call to a host that has vanished is retried. gRPC servers forbid more than one ping in
  // five minutes.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 360'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // A shared pool would hand a new client the failure of an old one.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // A web proxy in the environment would also capture calls to loopback.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  if (tls && !tls->server_name.empty()) arguments.SetSslTargetNameOverride(tls->server_name);
  return grpc::CreateCustomChannel(address, credentials, arguments);
}

absl::Status NoServerError(const std::string& address, absl::string_view cause, bool with_tls) {
  // gRPC gives one code whether nothing listens or the handshake fails, so the advice covers both.
  const char* advice =
      with_tls ? "check that one runs there and that it uses TLS, that the CA signed its "
                 "certificate for this name, and that it accepts the client's certificate and key"
               : "check that one runs there and, if it uses TLS, give its CA";
  return absl::UnavailableError(
      absl::StrCat("no natgrad server answers at ", address, " (", cause, "); ", advice));
}

}  // namespace natgrad::client
