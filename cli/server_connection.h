// Connects a command to the server or the data folder that its flags name.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "cli/shared_flags.h"
#include "client/cpp/client.h"
#include "server/server.h"

namespace natgrad::cli {

// A client of the server at --server or, with --data, of a server inside this process.
struct ServerConnection {
  // Null without --data. This server holds the data folder until the connection is destroyed.
  std::unique_ptr<server::Server> embedded;
  client::Client client;
};

// A connection together with the one session that a command acts on.
struct SessionConnection : ServerConnection {
  client::Session session;
};

struct ConnectionOptions {
  // The name that is stored with the trials that the client asks for.
  std::string worker;
  // How long a call is retried during an outage. The default is a choice that was not tuned: it
  // outlasts a server's restart, and does not keep a person at a terminal waiting for long.
  absl::Duration retry_timeout = absl::Seconds(30);
  // Whether --data may name a folder that holds no store yet.
  bool may_create_store = false;
};

absl::StatusOr<ServerConnection> ConnectToServer(const ServerArguments& arguments,
                                                 const ConnectionOptions& options = {});

absl::StatusOr<SessionConnection> ConnectToSession(const SessionArguments& arguments,
                                                   const ConnectionOptions& options = {});

// A server's address, and the credentials for it.
struct Endpoint {
  std::string address;
  std::string token;
  std::optional<client::TlsOptions> tls;
  // Whether the user has named no address, so that the address is the default one.
  bool is_default = false;
};

// The endpoint that --server, the TLS flags and their environment variables name, with the token
// from NATGRAD_TOKEN.
Endpoint RemoteEndpoint(const ServerArguments& arguments);

// Connects to `endpoint`, unless it is another user's server that merely happens to hold the
// default address.
absl::StatusOr<client::Client> Connect(const Endpoint& endpoint, client::ClientOptions options);

// Refuses a folder that holds no store. Without this check, a server would create a store in a
// mistyped folder and report that it has no sessions.
absl::Status RequireStore(const std::string& flag, const std::filesystem::path& data);

}  // namespace natgrad::cli
