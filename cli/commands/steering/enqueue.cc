// `natgrad enqueue` queues the user's own designs in a session.
#include <fstream>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/enqueue_report.h"
#include "cli/import/design_list.h"
#include "cli/import/input_file.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"
#include "client/cpp/json_writer.h"

namespace natgrad::cli {
namespace {

struct EnqueueArguments {
  SessionArguments session;
  // A path, or "-" for standard input. Empty: `settings` give the design.
  std::string file;
  std::vector<std::string> settings;
  bool json = false;
};

void PrintEnqueueReport(const EnqueueReport& report, bool as_json) {
  if (as_json) {
    client::JsonWriter json;
    json.StartObject().Key("added").Integer(report.added);
    json.Key("already_there").Integer(report.already_there).Key("trial_ids").StartArray();
    for (const int64_t id : report.trial_ids) json.Integer(id);
    json.EndArray().Key("session").Encoded(Json(report.session));
    PrintRecord(json.EndObject().Text());
  } else {
    Rows rows = {{"added", absl::StrCat(report.added)}};
    if (report.already_there > 0) {
      rows.push_back({"already there", absl::StrCat(report.already_there)});
    }
    if (report.trial_ids.size() == 1) rows.push_back({"trial", absl::StrCat(report.trial_ids[0])});
    PrintTable(rows);
    PrintState(report.session, /*json=*/false);
  }
  if (!report.budget_warning.empty()) Note(report.budget_warning);
}

absl::Status Enqueue(const EnqueueArguments& arguments) {
  const bool from_file = !arguments.file.empty();
  if (!from_file && arguments.settings.empty()) {
    return FieldError("FILE", "is required, or else --set for each parameter");
  }
  // The input is read first, as the command that fills a pipe may hold the same data folder.
  std::fstream input;
  if (from_file) {
    NATGRAD_ASSIGN_OR_RETURN(input, OpenSeekable(arguments.file));
  }
  NATGRAD_ASSIGN_OR_RETURN(const SessionConnection connection, ConnectToSession(arguments.session));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session state, connection.session.Get());
  NATGRAD_ASSIGN_OR_RETURN(DesignList list, DesignList::Create(state.spec()));
  const absl::Status status =
      from_file ? ReadRecords(input, arguments.file, list) : list.AddSettings(arguments.settings);
  if (!status.ok())
    return {status.code(), absl::StrCat(status.message(), "\nNothing was enqueued.")};
  NATGRAD_ASSIGN_OR_RETURN(
      const EnqueueReport report,
      EnqueueAndReport(connection.session, list.designs(), client::Draws::kAdd));
  PrintEnqueueReport(report, arguments.json);
  return absl::OkStatus();
}

}  // namespace

Command EnqueueCommand() {
  const auto arguments = std::make_shared<EnqueueArguments>();
  Command command{.name = "enqueue",
                  .summary = "Queue your own designs, ahead of the search",
                  .examples = {"natgrad enqueue beam designs.csv --data natgrad-data",
                               "natgrad enqueue beam --set width=0.2 --set ribs=4"},
                  .run = [arguments] { return Enqueue(*arguments); }};
  AddSessionFlags(command, arguments->session);
  command.Add("FILE", &arguments->file, "A CSV or JSON file, or - for standard input");
  command.Add("--set", &arguments->settings, "One design: give this for each parameter",
              {.value_name = "NAME=VALUE", .excludes = {"FILE"}});
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
