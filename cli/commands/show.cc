// `natgrad show` prints the present state of a session.
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/json_output.h"
#include "cli/text/model_text.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"
#include "cli/text/uncertainty_text.h"

namespace natgrad::cli {
namespace {

struct ShowArguments {
  SessionArguments session;
  bool json = false;
};

absl::Status Show(const ShowArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const SessionConnection connection, ConnectToSession(arguments.session));
  const client::Session& session = connection.session;
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session state, session.Get());
  NATGRAD_ASSIGN_OR_RETURN(const v1::Distribution distribution, session.GetDistribution());
  const std::optional<v1::Uncertainty> uncertainty = FetchUncertainty(session, state);
  if (arguments.json) {
    client::JsonWriter json;
    WriteSessionMembers(state, json.StartObject());
    json.Key("distribution").Encoded(Json(distribution));
    if (uncertainty) json.Key("uncertainty").Encoded(Json(*uncertainty));
    PrintRecord(json.EndObject().Text());
  } else {
    PrintSession(state);
    if (uncertainty) PrintUncertainty(*uncertainty);
    PrintDistribution(state.spec(), distribution);
    if (distribution.has_model()) PrintModel(distribution.model());
  }
  return absl::OkStatus();
}

}  // namespace

Command ShowCommand() {
  const auto arguments = std::make_shared<ShowArguments>();
  Command command{
      .name = "show",
      .summary = "Show a session's progress, best trial, distribution and model",
      .examples = {"natgrad show filter", "natgrad show filter --data natgrad-data --json"},
      .run = [arguments] { return Show(*arguments); }};
  AddSessionFlags(command, arguments->session);
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
