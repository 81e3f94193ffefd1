#include "cli/server_connection.h"

#include <cstdlib>
#include <filesystem>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/embedded.h"
#include "cli/exit_code.h"
#include "server/net/socket_owner.h"
#include "server/store/folder_lock.h"

namespace natgrad::cli {
namespace {

std::string FlagOrVariable(const std::string& flag, const char* variable) {
  const char* value = std::getenv(variable);
  return flag.empty() && value != nullptr ? value : flag;
}

// Suggests --data if no server answers but the default data folder exists, as it does after
// `natgrad run` has ended.
absl::Status WithFolderAdvice(const absl::Status& status, const ServerArguments& arguments) {
  if (!absl::IsUnavailable(status) || !arguments.has_data_flag || arguments.data ||
      !RequireStore("--data", kDefaultData).ok()) {
    return status;
  }
  return absl::UnavailableError(absl::StrCat(
      status.message(), "\nFor the sessions that are stored here, use --data ", kDefaultData));
}

}  // namespace

absl::StatusOr<ServerConnection> ConnectToServer(const ServerArguments& arguments,
                                                 const ConnectionOptions& options) {
  std::unique_ptr<server::Server> embedded;
  if (arguments.data) {
    if (!options.may_create_store) NATGRAD_RETURN_IF_ERROR(RequireStore("--data", *arguments.data));
    auto started = StartServer({.store = {.data = arguments.data}}, Logging::kWarnings);
    if (server::IsFolderInUse(started.status())) {
      return ExitWith(
          kOtherError,
          absl::StrCat(started.status().message(),
                       "\nWhile it runs, use --server with the address that it printed."));
    }
    NATGRAD_ASSIGN_OR_RETURN(embedded, std::move(started));
  }
  absl::StatusOr<client::Client> client =
      Connect(embedded ? Endpoint{embedded->address()} : RemoteEndpoint(arguments),
              {.worker = options.worker, .retry_timeout = options.retry_timeout});
  if (!client.ok()) return WithFolderAdvice(client.status(), arguments);
  return ServerConnection{std::move(embedded), *std::move(client)};
}

absl::StatusOr<SessionConnection> ConnectToSession(const SessionArguments& arguments,
                                                   const ConnectionOptions& options) {
  NATGRAD_ASSIGN_OR_RETURN(ServerConnection connection, ConnectToServer(arguments.server, options));
  NATGRAD_ASSIGN_OR_RETURN(client::Session session, connection.client.OpenSession(arguments.name));
  return SessionConnection{std::move(connection), std::move(session)};
}

Endpoint RemoteEndpoint(const ServerArguments& arguments) {
  Endpoint endpoint{.address = arguments.address, .token = FlagOrVariable("", "NATGRAD_TOKEN")};
  endpoint.is_default = endpoint.address.empty();
  if (endpoint.is_default) endpoint.address = kDefaultAddress;
  client::TlsOptions tls{
      .ca = FlagOrVariable(arguments.tls.ca, "NATGRAD_TLS_CA"),
      .cert = FlagOrVariable(arguments.tls.cert, "NATGRAD_TLS_CERT"),
      .key = FlagOrVariable(arguments.tls.key, "NATGRAD_TLS_KEY"),
      .server_name = FlagOrVariable(arguments.tls.server_name, "NATGRAD_TLS_SERVER_NAME")};
  if (tls.ca.empty() && tls.cert.empty() && tls.key.empty() && tls.server_name.empty())
    return endpoint;
  if (tls.ca == "system") tls.ca.clear();
  endpoint.tls = std::move(tls);
  return endpoint;
}

absl::StatusOr<client::Client> Connect(const Endpoint& endpoint, client::ClientOptions options) {
  // A user who has a token or a certificate was given it for a shared server, and means to use one.
  if (endpoint.is_default && endpoint.token.empty() && !endpoint.tls &&
      server::AnotherUserListensOn(kDefaultPort)) {
    return absl::PermissionDeniedError(absl::StrCat(
        "the server at ", endpoint.address,
        " belongs to another user. To use it, set NATGRAD_TOKEN or name it with --server; or "
        "start your own with --listen, on another port"));
  }
  options.token = endpoint.token;
  options.tls = endpoint.tls;
  return client::Client::Connect(endpoint.address, std::move(options));
}

absl::Status RequireStore(const std::string& flag, const std::filesystem::path& data) {
  std::error_code ignored;
  if (std::filesystem::exists(data / "natgrad.db", ignored)) return absl::OkStatus();
  return FieldError(flag, data.string() + " holds no natgrad store");
}

}  // namespace natgrad::cli
