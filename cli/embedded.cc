#include "cli/embedded.h"

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "cli/exit_code.h"

namespace natgrad::cli {

absl::StatusOr<std::unique_ptr<server::Server>> StartServer(const server::ServerOptions& options,
                                                            Logging logging) {
  spdlog::set_default_logger(spdlog::stderr_color_mt("natgrad"));
  spdlog::set_level(logging == Logging::kAll ? spdlog::level::info : spdlog::level::warn);
  auto server = server::Server::Start(options);
  if (server.ok() || absl::IsInvalidArgument(server.status())) return server;
  return ExitWith(kOtherError, server.status().message());
}

}  // namespace natgrad::cli
