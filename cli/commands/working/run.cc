// `natgrad run` runs a server and a worker for one job in a single process.
#include <chrono>
#include <iostream>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/embedded.h"
#include "cli/exit_code.h"
#include "cli/jobs/dry_run.h"
#include "cli/jobs/jobs.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/signals.h"
#include "cli/text/findings/front_text.h"
#include "cli/text/findings/uncertainty_text.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"
#include "client/cpp/json_writer.h"
#include "server/access/token_file.h"
#include "server/store/folder_lock.h"

namespace natgrad::cli {
namespace {

struct RunArguments {
  std::string job;
  std::optional<std::string> session;
  std::optional<int> workers;
  std::optional<std::string> data;
  ListenArguments listen;
  std::optional<std::string> http;
  bool dry_run = false;
  bool json = false;
};

// An open dashboard polls once a second, or less often on a slow link. It counts as open if it has
// polled within kLongestPollGap, and then gets kLastPollTime to poll once more and load the final
// state. Neither time was tuned: longer ones serve slower links, and delay the run's exit.
constexpr std::chrono::seconds kLongestPollGap(10);
constexpr std::chrono::seconds kLastPollTime(3);

void LetOpenPagesSeeTheEnd(const server::Server& server) {
  if (CaughtSignal() != 0 || !server.WasPolledWithin(kLongestPollGap)) return;
  std::cout.flush();
  Note("serving the final state to the open dashboard");
  ReleaseStopSignals();
  std::this_thread::sleep_for(kLastPollTime);
}

// Prints the session as the run leaves it, with its front or its standard errors.
absl::Status PrintOutcome(const v1::Session& session, const Endpoint& server, bool as_json) {
  std::optional<v1::Front> front;
  std::optional<v1::Uncertainty> uncertainty;
  if (SeeksFront(session) || session.best_trial().residual_count() > 0) {
    NATGRAD_ASSIGN_OR_RETURN(const client::Client client, Connect(server, {}));
    NATGRAD_ASSIGN_OR_RETURN(const client::Session handle, client.OpenSession(session.id()));
    NATGRAD_ASSIGN_OR_RETURN(front, FetchFront(handle, session, as_json));
    uncertainty = FetchUncertainty(handle, session);
  }
  if (as_json) {
    client::JsonWriter json;
    json.StartObject().MembersOf(Json(session));
    if (front) json.Key("front").Encoded(Json(*front));
    if (uncertainty) json.Key("uncertainty").Encoded(Json(*uncertainty));
    PrintRecord(json.EndObject().Text());
    return absl::OkStatus();
  }
  std::cerr << '\n';
  PrintSession(session);
  if (front) PrintFront(session.spec(), *front);
  if (uncertainty) PrintUncertainty(*uncertainty);
  return absl::OkStatus();
}

absl::Status Run(const RunArguments& arguments) {
  const std::string data = arguments.data.value_or(kDefaultData);
  NATGRAD_ASSIGN_OR_RETURN(const auto stored, ReadStoredSession(arguments.session, {.data = data}));
  NATGRAD_ASSIGN_OR_RETURN(const worker::Job job,
                           LoadRunnableJob(arguments.job, arguments.workers, stored));
  if (arguments.dry_run) return DryRun(job, arguments.json);
  server::ServerOptions options{.store = {.data = data}, .access = arguments.listen.access};
  if (options.access.token_file) {
    NATGRAD_ASSIGN_OR_RETURN(options.access.own_token, server::NewToken());
  }
  if (arguments.listen.address) options.listen = *arguments.listen.address;
  if (arguments.http != "off") options.http = arguments.http;
  auto started = StartServer(options, Logging::kWarnings);
  if (server::IsFolderInUse(started.status())) {
    return ExitWith(kOtherError,
                    absl::StrCat(started.status().message(),
                                 "\nTo run this job on that server, use natgrad worker with "
                                 "--server and the address that the server printed."));
  }
  NATGRAD_ASSIGN_OR_RETURN(const auto server, std::move(started));
  Note(absl::StrCat("trials are stored in ", data, "; to look at the run, use --server ",
                    server->address()));
  const std::optional<std::string> dashboard = DashboardUrl(*server, /*tls=*/false);
  if (dashboard) Note("the dashboard is at " + *dashboard);
  const absl::Cleanup at_any_end = [&server] { LetOpenPagesSeeTheEnd(*server); };

  // The data folder admits one run at a time, so every run can use the same worker name.
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session session,
                           WorkOnJob(job, {.server = {server->address(), options.access.own_token},
                                           .worker = "run",
                                           .stable_name = true,
                                           .owns_session = true}));
  NATGRAD_RETURN_IF_ERROR(
      PrintOutcome(session, {server->address(), options.access.own_token}, arguments.json));
  NoteHowToPassStall(session);
  if (dashboard)
    Note("the dashboard ends with the run; `natgrad serve --data " + data + "` shows it again");
  if (session.has_best_trial()) return absl::OkStatus();
  return ExitWith(kNothingFeasible, "no trial succeeded within the constraints");
}

}  // namespace

Command RunCommand() {
  const auto arguments = std::make_shared<RunArguments>();
  Command command{.name = "run",
                  .summary = "Run a job here or through a scheduler; run it again to resume",
                  .examples = {"natgrad run job.toml",
                               "natgrad run job.toml --workers 8 --http 127.0.0.1:7071"},
                  .run = [arguments] { return Run(*arguments); }};
  AddJobArgument(command, arguments->job);
  AddStoredSessionFlag(command, arguments->session);
  AddWorkersFlag(command, arguments->workers);
  command.Add("--data", &arguments->data, "Where the trials are stored [./natgrad-data]",
              {.value_name = "DIR"});
  AddListenFlags(command, arguments->listen,
                 "Where other commands and workers can reach the run [a free loopback port]");
  command.Add("--http", &arguments->http, "Serve the dashboard here while the run lasts [off]",
              {.value_name = "HOST:PORT|off"});
  command.Add("--dry-run", &arguments->dry_run, "Check the job with one evaluation; store nothing");
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
