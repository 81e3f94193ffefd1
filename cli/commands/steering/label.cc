// `natgrad label` sets and removes a session's labels, and prints those that it then has.
#include <algorithm>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/flag_values.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"
#include "client/table/cell.h"

namespace natgrad::cli {
namespace {

struct LabelArguments {
  SessionArguments session;
  // Each is KEY=VALUE.
  std::vector<std::string> labels;
  std::vector<std::string> removed_keys;
  bool json = false;
};

absl::StatusOr<client::SessionUpdate> LabelChanges(const LabelArguments& arguments) {
  client::SessionUpdate update;
  for (const std::string& text : arguments.labels) {
    NATGRAD_RETURN_IF_ERROR(RequireUtf8("LABEL", text));
    // A label's value is free text, so it may hold further equals signs.
    const size_t equals = text.find('=');
    if (equals == std::string::npos || equals == 0) {
      return FieldError("LABEL", table::Quoted(text) + " must be KEY=VALUE");
    }
    update.labels[text.substr(0, equals)] = text.substr(equals + 1);
  }
  for (const std::string& key : arguments.removed_keys) {
    NATGRAD_RETURN_IF_ERROR(RequireUtf8("--remove", key));
    const auto place = update.labels.emplace(key, std::nullopt).first;
    if (place->second) return FieldError("--remove", table::Quoted(key) + " is also given a value");
  }
  return update;
}

absl::Status Label(const LabelArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const client::SessionUpdate update, LabelChanges(arguments));
  NATGRAD_ASSIGN_OR_RETURN(const SessionConnection connection, ConnectToSession(arguments.session));
  const client::Session& session = connection.session;
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session state,
                           update.labels.empty() ? session.Get() : session.Update(update));
  if (arguments.json) {
    PrintRecord(Json(state));
    return absl::OkStatus();
  }
  Rows rows;
  for (const auto& [key, value] : state.labels()) rows.push_back({key, value});
  std::ranges::sort(rows);
  PrintTable(rows);
  return absl::OkStatus();
}

}  // namespace

Command LabelCommand() {
  const auto arguments = std::make_shared<LabelArguments>();
  Command command{.name = "label",
                  .summary = "Set, remove or print a session's labels",
                  .examples = {"natgrad label filter team=rf stage=layout",
                               "natgrad label filter --remove stage"},
                  .run = [arguments] { return Label(*arguments); }};
  AddSessionFlags(command, arguments->session);
  command.Add("LABEL", &arguments->labels, "The labels to set", {.value_name = "KEY=VALUE"});
  command.Add("--remove", &arguments->removed_keys, "A label to remove; may be repeated",
              {.value_name = "KEY", .refuses_empty = true});
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
