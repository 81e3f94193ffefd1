// `natgrad pause` stops a session from handing out trials.
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/session_text.h"

namespace natgrad::cli {
namespace {

struct PauseArguments {
  SessionArguments session;
  bool json = false;
};

absl::Status Pause(const PauseArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const SessionConnection connection, ConnectToSession(arguments.session));
  const client::Session& session = connection.session;
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session state, session.Update({.paused = true}));
  PrintState(state, arguments.json);
  return absl::OkStatus();
}

}  // namespace

Command PauseCommand() {
  const auto arguments = std::make_shared<PauseArguments>();
  Command command{.name = "pause",
                  .summary = "Hand out no more trials; results are still accepted",
                  .examples = {"natgrad pause filter"},
                  .run = [arguments] { return Pause(*arguments); }};
  AddSessionFlags(command, arguments->session);
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
