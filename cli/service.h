#pragma once

#include <memory>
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

absl::StatusOr<Service> OpenService(const Arguments& arguments);

// Adds NATGRAD_TOKEN to the options.
absl::StatusOr<client::Client> Connect(const std::string& address, client::ClientOptions options);

// Refuses an argument that the API cannot carry.
absl::Status RequireUtf8(const std::string& flag, const std::string& text);

}  // namespace natgrad::cli
