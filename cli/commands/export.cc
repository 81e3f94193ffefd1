// `natgrad export` prints a session's trials.
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/terminal.h"
#include "cli/text/trial_formats.h"
#include "cli/transfer/spool.h"

namespace natgrad::cli {
namespace {

struct ExportArguments {
  SessionArguments session;
  std::string filter;
  std::string order_by;
  std::string format = "csv";
  bool json = false;
};

// The header needs every trial's metrics, and a running session changes between two readings, so
// the trials wait in a temporary file.
absl::Status ExportCsv(const client::Session& session, const v1::Spec& spec,
                       const ExportArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(Spool spool, Spool::Create());
  CsvLayout layout(spec);
  const auto keep = [&](const v1::Trial& trial) {
    layout.Add(trial);
    spool.Add(trial);
    return absl::OkStatus();
  };
  NATGRAD_RETURN_IF_ERROR(session.ForEachTrial(keep, arguments.filter, arguments.order_by));

  PrintRecord(layout.Header());
  v1::Trial trial;
  return spool.Replay(trial, [&] {
    PrintRecord(layout.Row(trial));
    return absl::OkStatus();
  });
}

absl::Status Export(const ExportArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const SessionConnection connection, ConnectToSession(arguments.session));
  const client::Session& session = connection.session;
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session state, session.Get());
  if (!arguments.json && arguments.format == "csv") {
    return ExportCsv(session, state.spec(), arguments);
  }
  const auto print = [&](const v1::Trial& trial) {
    PrintRecord(JsonLine(state.spec(), trial));
    return absl::OkStatus();
  };
  return session.ForEachTrial(print, arguments.filter, arguments.order_by);
}

}  // namespace

Command ExportCommand() {
  const auto arguments = std::make_shared<ExportArguments>();
  Command command{.name = "export",
                  .summary = "Print a session's trials as CSV or JSON Lines",
                  .examples = {"natgrad export filter > trials.csv",
                               "natgrad export filter --json --filter 'value < 0.5'"},
                  .run = [arguments] { return Export(*arguments); }};
  AddSessionFlags(command, arguments->session);
  command.Add("--filter", &arguments->filter, "Comparisons of state, id or value, joined by AND",
              {.must_be_utf8 = true});
  command.Add("--order-by", &arguments->order_by, "Such as value, or 'metrics.gain desc' [id]");
  command.Add("--json", &arguments->json, "The same as --format jsonl", {.excludes = {"--format"}});
  command.Add("--format", &arguments->format, "[csv]", {.choices = {"csv", "jsonl"}});
  return command;
}

}  // namespace natgrad::cli
