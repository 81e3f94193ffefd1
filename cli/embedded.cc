#include "cli/embedded.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "cli/exit_code.h"
#include "server/log/log.h"
#include "server/store/folder_lock.h"

namespace natgrad::cli {

absl::StatusOr<std::unique_ptr<server::Server>> StartServer(const server::ServerOptions& options,
                                                            Logging logging) {
  if (logging == Logging::kWarnings) server::StartLog(server::LogFormat::kText, "warning");
  auto server = server::Server::Start(options);
  const absl::Status& status = server.status();
  if (status.ok() || absl::IsInvalidArgument(status) || server::IsFolderInUse(status))
    return server;
  return ExitWith(kOtherError, status.message());
}

std::optional<std::string> DashboardUrl(const server::Server& server, bool tls) {
  if (!server.http_address()) return std::nullopt;
  // Browsers refuse the addresses that stand for every interface.
  return absl::StrReplaceAll(
      absl::StrCat(tls ? "https://" : "http://", *server.http_address(), "/"),
      {{"//0.0.0.0:", "//127.0.0.1:"}, {"//[::]:", "//[::1]:"}});
}

}  // namespace natgrad::cli
