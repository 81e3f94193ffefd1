#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/service.h"
#include "cli/text/session_text.h"

namespace natgrad::cli {

absl::Status Pause(const Arguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const Service service, OpenService(arguments));
  NATGRAD_ASSIGN_OR_RETURN(const auto session, service.client.OpenSession(arguments.session));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session state, session.Update({.paused = true}));
  PrintState(state, arguments.json);
  return absl::OkStatus();
}

}  // namespace natgrad::cli
