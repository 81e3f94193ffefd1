// Runs a server inside the `natgrad` process, for `serve`, `run` and commands given --data.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "server/server.h"

namespace natgrad::cli {

enum class Logging : uint8_t {
  // Leave the log as the caller has set it up.
  kAsSet,
  // Log only warnings and errors, as text.
  kWarnings,
};

// Starts a server in this process, with its log on standard error.
absl::StatusOr<std::unique_ptr<server::Server>> StartServer(const server::ServerOptions& options,
                                                            Logging logging);

// The URL at which a browser on this machine finds the dashboard. Unset: the server has no HTTP.
std::optional<std::string> DashboardUrl(const server::Server& server, bool tls);

}  // namespace natgrad::cli
