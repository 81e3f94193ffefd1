// `natgrad report` saves the HTML report that the server makes of a session.
#include <unistd.h>

#include <iostream>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/exit_code.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "client/worker/process/files.h"

namespace natgrad::cli {
namespace {

struct ReportArguments {
  SessionArguments session;
  std::optional<std::string> output;
};

absl::Status Report(const ReportArguments& arguments) {
  if (!arguments.output && isatty(STDOUT_FILENO) != 0) {
    return FieldError("--output", "is needed in a terminal, as in -o report.html");
  }
  NATGRAD_ASSIGN_OR_RETURN(const SessionConnection connection, ConnectToSession(arguments.session));
  const client::Session& session = connection.session;
  NATGRAD_ASSIGN_OR_RETURN(const v1::Report report, session.GetReport());
  if (!arguments.output) {
    std::cout << report.html();
    return absl::OkStatus();
  }
  const absl::Status written = worker::WriteFile(*arguments.output, report.html());
  return written.ok() ? written : ExitWith(kOtherError, written.message());
}

}  // namespace

Command ReportCommand() {
  const auto arguments = std::make_shared<ReportArguments>();
  Command command{.name = "report",
                  .summary = "Write a session's report as one HTML file",
                  .examples = {"natgrad report filter -o filter.html --data natgrad-data"},
                  .run = [arguments] { return Report(*arguments); }};
  AddSessionFlags(command, arguments->session);
  command.Add("-o,--output", &arguments->output, "The file to write [standard output]",
              {.value_name = "FILE"});
  return command;
}

}  // namespace natgrad::cli
