// `natgrad ask` takes one trial for a script, which reports the result with `natgrad tell`.
#include <algorithm>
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
#include "client/cpp/space.h"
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
std::string ShellVariable(const char* prefix, std::string name) {
  for (char& character : name) {
    if (!absl::ascii_isalnum(character)) character = '_';
  }
  return prefix + name;
}

std::string SingleQuoted(const std::string& text) {
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", R"('\'')"}}), "'");
}

absl::Status RequireDistinctVariables(const char* prefix, const char* kind,
                                      const std::vector<std::string>& names) {
  std::map<std::string, std::string> taken;
  for (const std::string& name : names) {
    const auto [first, is_new] = taken.emplace(ShellVariable(prefix, name), name);
    if (is_new) continue;
    return absl::InvalidArgumentError(absl::StrCat("the ", kind, " \"", first->second, "\" and \"",
                                                   name, "\" would both be $", first->first,
                                                   "; use --json"));
  }
  return absl::OkStatus();
}

std::vector<std::string> SortedDerivedNames(const v1::Spec& spec) {
  std::vector<std::string> names;
  for (const auto& [name, formula] : spec.derived()) names.push_back(name);
  std::ranges::sort(names);
  return names;
}

absl::Status CheckShellVariables(const v1::Spec& spec) {
  std::vector<std::string> names;
  for (const v1::Parameter& parameter : spec.parameters()) names.push_back(parameter.name());
  NATGRAD_RETURN_IF_ERROR(RequireDistinctVariables("param_", "parameters", names));
  return RequireDistinctVariables("derived_", "derived values", SortedDerivedNames(spec));
}

// A variable without a value is set to nothing, so that a loop does not keep the last trial's.
void PrintAssignments(const v1::Spec& spec, const v1::Trial& trial) {
  PrintRecord(absl::StrCat("trial_id=", trial.id()));
  PrintRecord(absl::StrCat("trial_seed=", trial.seed()));
  PrintRecord(absl::StrCat("trial_attempt=", trial.attempt()));
  PrintRecord(absl::StrCat("trial_ticket=", SingleQuoted(trial.ticket())));
  for (const v1::Parameter& parameter : spec.parameters()) {
    const auto value = trial.params().find(parameter.name());
    const std::string text = value == trial.params().end() ? "" : client::InputText(value->second);
    PrintRecord(absl::StrCat(ShellVariable("param_", parameter.name()), "=", SingleQuoted(text)));
  }
  for (const std::string& name : SortedDerivedNames(spec)) {
    const auto value = trial.derived().find(name);
    const std::string text =
        value == trial.derived().end() ? "" : client::InputText(client::MakeValue(value->second));
    PrintRecord(absl::StrCat(ShellVariable("derived_", name), "=", SingleQuoted(text)));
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
