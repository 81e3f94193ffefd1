#include "cli/embedded.h"

#include "cli/exit_code.h"
#include "server/log/log.h"

namespace natgrad::cli {

absl::StatusOr<std::unique_ptr<server::Server>> StartServer(const server::ServerOptions& options,
                                                            Logging logging) {
  if (logging == Logging::kWarnings) server::StartLog(server::LogFormat::kText, "warning");
  auto server = server::Server::Start(options);
  if (server.ok() || absl::IsInvalidArgument(server.status())) return server;
  return ExitWith(kOtherError, server.status().message());
}

}  // namespace natgrad::cli
