// `natgrad delete` removes a session for good.
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"

namespace natgrad::cli {
namespace {

struct DeleteArguments {
  SessionArguments session;
};

absl::Status Delete(const DeleteArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const ServerConnection connection,
                           ConnectToServer(arguments.session.server));
  return connection.client.DeleteSession(arguments.session.name);
}

}  // namespace

Command DeleteCommand() {
  const auto arguments = std::make_shared<DeleteArguments>();
  Command command{.name = "delete",
                  .summary = "Remove a session and all its trials",
                  .examples = {"natgrad delete filter"},
                  .run = [arguments] { return Delete(*arguments); }};
  AddSessionFlags(command, arguments->session);
  return command;
}

}  // namespace natgrad::cli
