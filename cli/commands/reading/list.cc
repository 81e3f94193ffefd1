// `natgrad list` prints one line for each session.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/limit_text.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"
#include "client/cpp/json_writer.h"

namespace natgrad::cli {
namespace {

struct ListArguments {
  ServerArguments server;
  std::string filter;
  std::string search;
  std::string order_by;
  bool json = false;
};

std::string BestCell(const v1::Progress& progress) {
  if (progress.front_size() > 0) return absl::StrCat("front of ", progress.front_size());
  if (progress.has_best_value()) return Rounded(progress.best_value());
  return progress.nearest_trial_id() == 0 ? "-" : "- (" + NearestText(progress) + ")";
}

absl::Status List(const ListArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const ServerConnection connection, ConnectToServer(arguments.server));
  NATGRAD_ASSIGN_OR_RETURN(
      const auto sessions,
      connection.client.ListSessions(arguments.filter, arguments.order_by, arguments.search));
  if (arguments.json) {
    client::JsonWriter json;
    json.StartArray();
    for (const v1::Session& session : sessions) json.Encoded(Json(session));
    PrintRecord(json.EndArray().Text());
    return absl::OkStatus();
  }
  Rows rows = {{"SESSION", "STATE", "ALGORITHM", "EVALUATIONS", "BEST"}};
  const bool any_labels = std::ranges::any_of(
      sessions, [](const v1::Session& session) { return !session.labels().empty(); });
  if (any_labels) rows.front().emplace_back("LABELS");
  for (const v1::Session& session : sessions) {
    const v1::Progress& progress = session.progress();
    rows.push_back({session.id(), StateName(progress.state()), session.chosen_algorithm(),
                    EvaluationsText(progress, session.budget()), BestCell(progress)});
    if (!session.labels().empty()) rows.back().push_back(LabelsText(session));
  }
  PrintTable(rows);
  return absl::OkStatus();
}

}  // namespace

Command ListCommand() {
  const auto arguments = std::make_shared<ListArguments>();
  Command command{.name = "list",
                  .summary = "List the sessions",
                  .examples = {"natgrad list --filter 'state != stopped'",
                               "natgrad list --filter 'labels.team = rf'",
                               "natgrad list --search opamp --order-by 'update_time desc'",
                               "natgrad list --data natgrad-data"},
                  .run = [arguments] { return List(*arguments); }};
  AddServerOrDataFlags(command, arguments->server);
  command.Add("--filter", &arguments->filter, "Such as 'state != stopped AND value < 0.5'",
              {.must_be_utf8 = true});
  command.Add("--search", &arguments->search, "Words that are each part of the name or of a label",
              {.value_name = "WORDS", .must_be_utf8 = true});
  command.Add("--order-by", &arguments->order_by,
              "id, state, create_time, update_time, evaluations or value; desc may follow [id]",
              {.must_be_utf8 = true});
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
