// `natgrad fork` has the server create a changed session that starts from another's results.
#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/suggestion.h"
#include "cli/command.h"
#include "cli/fork/change_flags.h"
#include "cli/jobs/job_formulas.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/session_text.h"
#include "cli/text/shell_word.h"
#include "cli/text/terminal.h"
#include "cli/text/transfer_report.h"
#include "client/table/cell.h"
#include "client/worker/job/job.h"

namespace natgrad::cli {
namespace {

struct ForkArguments {
  SessionArguments session;
  std::string job;
  ChangeFlags changes;
  bool json = false;
};

absl::StatusOr<v1::ForkSessionResponse> ForkByJob(const client::Session& source,
                                                  const std::string& path) {
  NATGRAD_ASSIGN_OR_RETURN(const worker::Job job,
                           worker::LoadJob(path, std::nullopt, ExamineFormulas));
  absl::StatusOr<v1::ForkSessionResponse> response = source.Fork(job.session);
  if (!response.ok()) return worker::Locate(job, response.status());
  return response;
}

// No job file describes a session that was forked by flags, so the command must name the session.
void NoteHowToContinue(const std::string& name, const ServerArguments& server) {
  const std::string command = server.data ? "run" : "worker";
  std::string place;
  if (server.data && *server.data != kDefaultData) place = " --data " + ShellWord(*server.data);
  if (!server.data && !server.address.empty()) place = " --server " + ShellWord(server.address);
  Note(absl::StrCat("to go on with the simulator of the old job file JOB, use\nnatgrad ", command,
                    " JOB --session", name.starts_with('-') ? "=" : " ", ShellWord(name), place));
}

// A fork may rightly need a metric that only its own simulator gives, so this is no refusal.
void WarnIfNoResultHasMetric(const v1::ForkSessionResponse& response,
                             const client::Session& source) {
  const auto missing = std::ranges::find(response.left_out(), v1::LEFT_OUT_CAUSE_MISSING_METRIC,
                                         &v1::LeftOutTrials::cause);
  if (missing == response.left_out().end() || FinishedCount(response.session().progress()) > 0)
    return;
  std::vector<std::string> metrics;
  if (const auto example = source.GetTrial(missing->example_trial_id()); example.ok()) {
    for (const auto& [name, number] : example->metrics()) metrics.push_back(name);
  }
  std::ranges::sort(metrics);
  Note(absl::StrCat("warning: the fork got no completed trial, because its goal needs the metric ",
                    table::Quoted(missing->name()),
                    metrics.empty() ? "" : "; " + Suggest(missing->name(), metrics)));
  Note(
      "a formula needs a name first, from --derived NAME=FORMULA or the job's [derived]; `natgrad "
      "delete` removes a fork that was a mistake");
}

absl::Status Fork(const ForkArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const SessionConnection connection, ConnectToSession(arguments.session));
  const bool by_flags = arguments.job.empty();
  const absl::StatusOr<v1::ForkSessionResponse> response =
      by_flags ? ForkByFlags(connection.session, arguments.changes)
               : ForkByJob(connection.session, arguments.job);
  if (absl::IsUnavailable(response.status())) {
    return absl::UnavailableError(
        absl::StrCat(response.status().message(), "\nRun the same command again to go on."));
  }
  if (absl::IsAlreadyExists(response.status())) {
    return absl::AlreadyExistsError(
        absl::StrCat(response.status().message(),
                     "\nGive the fork another name, or free this one with `natgrad delete`."));
  }
  NATGRAD_RETURN_IF_ERROR(response.status());

  TransferReport report{.added = response->added(),
                        .already_there = response->already_present(),
                        .enqueued = response->enqueued(),
                        .session = response->session()};
  for (const v1::LeftOutTrials& entry : response->left_out()) {
    report.left_out.push_back({entry.count(), entry.description(), entry.example()});
  }
  PrintTransferReport(report, arguments.json);
  WarnIfNoResultHasMetric(*response, connection.session);
  if (by_flags && !arguments.json) NoteHowToContinue(report.session.id(), arguments.session.server);
  return absl::OkStatus();
}

}  // namespace

Command ForkCommand() {
  const auto arguments = std::make_shared<ForkArguments>();
  Command command{
      .name = "fork",
      .summary = "Start a changed session from another's results",
      .examples =
          {"natgrad fork filter wider.toml --data natgrad-data",
           "natgrad fork filter --name wider --bounds r1=100:1e6 --constraint ringing_volts=:1e-4",
           "natgrad fork corners --name trade-off --minimize power --maximize ugb --constraint "
           "ugb=:"},
      .run = [arguments] { return Fork(*arguments); }};
  AddSessionFlags(command, arguments->session);
  command.Add("JOB", &arguments->job, "The new session's job file");
  AddChangeFlags(command, arguments->changes);
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
