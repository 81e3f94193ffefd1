#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "cli/commands.h"
#include "client/cpp/client.h"
#include "server/server.h"

namespace natgrad::cli {

// A client of --server or, with --data, of a server that lives as long as this object.
struct Service {
  std::unique_ptr<server::Server> embedded;
  client::Client client;
};

// A call waits out an outage of `retry_timeout`.
absl::StatusOr<Service> OpenService(const Arguments& arguments,
                                    absl::Duration retry_timeout = absl::Seconds(30));

// A server's address, and what it takes to be let in.
struct Endpoint {
  std::string address;
  std::string token;
  std::optional<client::TlsOptions> tls;
  // Whether the user has named no address, so that the address is the default one.
  bool is_default = false;
};

// That of --server, with NATGRAD_TOKEN and the TLS flags or their variables.
Endpoint RemoteEndpoint(const Arguments& arguments);

// Refuses another user's server that merely happens to hold the default address.
absl::StatusOr<client::Client> Connect(const Endpoint& endpoint, client::ClientOptions options);

// A server would make a new store in a mistyped folder, and report that it has no sessions.
absl::Status RequireStore(const std::string& flag, const std::filesystem::path& data);

// Refuses an argument that the API cannot carry.
absl::Status RequireUtf8(const std::string& flag, const std::string& text);

}  // namespace natgrad::cli
