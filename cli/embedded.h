#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "server/server.h"

namespace natgrad::cli {

enum class Logging : uint8_t { kAsSet, kWarnings };

// Starts a server in this process, with its log on standard error.
absl::StatusOr<std::unique_ptr<server::Server>> StartServer(const server::ServerOptions& options,
                                                            Logging logging);

// Where a browser on this machine finds the dashboard. Unset: the server has no HTTP.
std::optional<std::string> DashboardUrl(const server::Server& server, bool tls);

}  // namespace natgrad::cli
