#pragma once

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "server/server.h"

namespace natgrad::cli {

enum class Logging : uint8_t { kAsSet, kWarnings };

// Starts a server in this process, with its log on standard error.
absl::StatusOr<std::unique_ptr<server::Server>> StartServer(const server::ServerOptions& options,
                                                            Logging logging);

}  // namespace natgrad::cli
