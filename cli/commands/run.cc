#include <chrono>
#include <iostream>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/embedded.h"
#include "cli/exit_code.h"
#include "cli/jobs/dry_run.h"
#include "cli/jobs/jobs.h"
#include "cli/service.h"
#include "cli/signals.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"
#include "cli/text/uncertainty_text.h"
#include "server/access/token_file.h"

namespace natgrad::cli {
namespace {

// An open page polls once a second, or less often on a slow link, and then loads what has changed.
constexpr std::chrono::seconds kLongestPollGap(10);
constexpr std::chrono::seconds kLastPollTime(3);

void LetOpenPagesSeeTheEnd(const server::Server& server) {
  if (CaughtSignal() != 0 || !server.WasPolledWithin(kLongestPollGap)) return;
  std::cout.flush();
  Note("serving the final state to the open dashboard");
  ReleaseStopSignals();
  std::this_thread::sleep_for(kLastPollTime);
}

}  // namespace

absl::Status Run(const Arguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const worker::Job job, LoadRunnableJob(arguments));
  if (arguments.dry_run) return DryRun(job, arguments.json);
  const std::string data = arguments.data.value_or(kDefaultData);
  server::ServerOptions options{.store = {.data = data}, .access = arguments.access};
  if (options.access.token_file) {
    NATGRAD_ASSIGN_OR_RETURN(options.access.own_token, server::NewToken());
  }
  if (arguments.listen) options.listen = *arguments.listen;
  if (arguments.http != "off") options.http = arguments.http;
  NATGRAD_ASSIGN_OR_RETURN(const auto server, StartServer(options, Logging::kWarnings));
  Note(absl::StrCat("trials are stored in ", data, "; to look at the run, use --server ",
                    server->address()));
  const std::optional<std::string> dashboard = DashboardUrl(*server, /*tls=*/false);
  if (dashboard) Note("the dashboard is at " + *dashboard);
  const absl::Cleanup at_any_end = [&server] { LetOpenPagesSeeTheEnd(*server); };

  // The data folder admits one run at a time, so every run can have the same name.
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session session,
                           Work(job, {.server = {server->address(), options.access.own_token},
                                      .worker = "run",
                                      .stable_name = true,
                                      .owns_session = true}));
  std::optional<v1::Uncertainty> uncertainty;
  if (session.best_trial().residual_count() > 0) {
    NATGRAD_ASSIGN_OR_RETURN(const client::Client client,
                             Connect({server->address(), options.access.own_token}, {}));
    NATGRAD_ASSIGN_OR_RETURN(const client::Session handle, client.OpenSession(session.id()));
    uncertainty = FetchUncertainty(handle, session);
  }
  if (arguments.json) {
    std::string json = Json(session);
    if (uncertainty) json.insert(json.size() - 1, R"(,"uncertainty":)" + Json(*uncertainty));
    PrintRecord(json);
  } else {
    std::cerr << '\n';
    PrintSession(session);
    if (uncertainty) PrintUncertainty(*uncertainty);
  }
  if (dashboard)
    Note("the dashboard ends with the run; `natgrad serve --data " + data + "` shows it again");
  if (session.has_best_trial()) return absl::OkStatus();
  return ExitWith(kNothingFeasible, "no trial succeeded within the constraints");
}

}  // namespace natgrad::cli
