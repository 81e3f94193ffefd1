#include <unistd.h>

#include <iostream>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/exit_code.h"
#include "cli/service.h"
#include "client/worker/process/files.h"

namespace natgrad::cli {

absl::Status Report(const Arguments& arguments) {
  if (!arguments.output && isatty(STDOUT_FILENO) != 0) {
    return FieldError("--output", "is needed in a terminal, as in -o report.html");
  }
  NATGRAD_ASSIGN_OR_RETURN(const Service service, OpenService(arguments));
  NATGRAD_ASSIGN_OR_RETURN(const auto session, service.client.OpenSession(arguments.session));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Report report, session.GetReport());
  if (!arguments.output) {
    std::cout << report.html();
    return absl::OkStatus();
  }
  const absl::Status written = worker::WriteFile(*arguments.output, report.html());
  return written.ok() ? written : ExitWith(kOtherError, written.message());
}

}  // namespace natgrad::cli
