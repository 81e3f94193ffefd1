// `natgrad ask` takes one trial for a script, which reports the result with `natgrad tell`.
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/exit_code.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/terminal.h"
#include "client/cpp/text.h"
#include "server/export/trial_json.h"

namespace natgrad::cli {
namespace {

struct AskArguments {
  SessionArguments session;
  std::string worker_name;
  bool no_wait = false;
  bool json = false;
};

// The prefix keeps a parameter called PATH or IFS from changing the script.
std::string ShellVariable(std::string name) {
  for (char& character : name) {
    if (!absl::ascii_isalnum(character)) character = '_';
  }
  return "param_" + name;
}

std::string SingleQuoted(const std::string& text) {
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", R"('\'')"}}), "'");
}

absl::Status CheckShellVariables(const v1::Spec& spec) {
  std::map<std::string, std::string> names;
  for (const v1::Parameter& parameter : spec.parameters()) {
    const auto [first, is_new] = names.emplace(ShellVariable(parameter.name()), parameter.name());
    if (is_new) continue;
    return absl::InvalidArgumentError(absl::StrCat("the parameters \"", first->second, "\" and \"",
                                                   parameter.name(), "\" would both be $",
                                                   first->first, "; use --json"));
  }
  return absl::OkStatus();
}

void PrintAssignments(const v1::Spec& spec, const v1::Trial& trial) {
  PrintRecord(absl::StrCat("trial_id=", trial.id()));
  PrintRecord(absl::StrCat("trial_seed=", trial.seed()));
  PrintRecord(absl::StrCat("trial_attempt=", trial.attempt()));
  PrintRecord(absl::StrCat("trial_ticket=", SingleQuoted(trial.ticket())));
  for (const v1::Parameter& parameter : spec.parameters()) {
    const std::string text = client::InputText(trial.params().at(parameter.name()));
    PrintRecord(absl::StrCat(ShellVariable(parameter.name()), "=", SingleQuoted(text)));
  }
}

absl::StatusOr<v1::Trial> AwaitTrial(const client::Session& session,
                                     const AskArguments& arguments) {
  while (true) {
    NATGRAD_ASSIGN_OR_RETURN(const v1::AskResponse answer, session.AskForAnother());
    if (!answer.trials().empty()) return answer.trials(0);
    if (session.done()) {
      return ExitWith(kStopped, session.id() + " is stopped: " + answer.progress().stop_message());
    }
    const bool paused = answer.progress().state() == v1::SESSION_STATE_PAUSED;
    // With --data this process holds the folder, so no other could end the pause.
    if (arguments.no_wait || (paused && arguments.session.server.data)) {
      if (!answer.limit_reached().empty()) return ExitWith(kNoTrialYet, answer.limit_reached());
      return ExitWith(
          kNoTrialYet,
          session.id() + (paused ? " is paused" : " needs the results of running trials"));
    }
    absl::SleepFor(client::RetryDelay(answer));
  }
}

absl::Status Ask(const AskArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const SessionConnection connection,
                           ConnectToSession(arguments.session, {.worker = arguments.worker_name}));
  const client::Session& session = connection.session;
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session state, session.Get());
  if (!arguments.json) NATGRAD_RETURN_IF_ERROR(CheckShellVariables(state.spec()));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Trial trial, AwaitTrial(session, arguments));
  if (arguments.json) {
    PrintRecord(server::TrialJson(state.spec(), trial));
  } else {
    PrintAssignments(state.spec(), trial);
  }
  return absl::OkStatus();
}

}  // namespace

Command AskCommand() {
  const auto arguments = std::make_shared<AskArguments>();
  Command command{
      .name = "ask",
      .summary = "Print the next trial as shell variables",
      .examples = {"natgrad ask filter --json",
                   "trial=$(natgrad ask filter) && eval \"$trial\" && echo \"$param_r1\""},
      .run = [arguments] { return Ask(*arguments); }};
  AddSessionFlags(command, arguments->session);
  command.Add("--worker-name", &arguments->worker_name, "A name to keep with the trial",
              {.value_name = "NAME", .must_be_utf8 = true});
  command.Add("--no-wait", &arguments->no_wait, "Exit with 7 if no trial can be given now");
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
