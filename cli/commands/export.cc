#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/service.h"
#include "cli/text/terminal.h"
#include "cli/text/trial_formats.h"
#include "cli/transfer/spool.h"

namespace natgrad::cli {

namespace {

// The header needs every trial's metrics, and a running session changes between two readings, so
// the trials wait in a temporary file.
absl::Status ExportCsv(const client::Session& session, const v1::Spec& spec,
                       const Arguments& arguments) {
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

}  // namespace

absl::Status Export(const Arguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const Service service, OpenService(arguments));
  NATGRAD_ASSIGN_OR_RETURN(const auto session, service.client.OpenSession(arguments.session));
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

}  // namespace natgrad::cli
