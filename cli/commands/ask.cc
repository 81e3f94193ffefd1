#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/exit_code.h"
#include "cli/service.h"
#include "cli/text/terminal.h"
#include "cli/text/trial_formats.h"
#include "client/cpp/text.h"

namespace natgrad::cli {
namespace {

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

absl::StatusOr<v1::Trial> AwaitTrial(const client::Session& session, const Arguments& arguments) {
  while (true) {
    NATGRAD_ASSIGN_OR_RETURN(const v1::AskResponse answer, session.AskForAnother());
    if (!answer.trials().empty()) return answer.trials(0);
    if (session.done()) {
      return ExitWith(kStopped, session.id() + " is stopped: " + answer.progress().stop_message());
    }
    const bool paused = answer.progress().state() == v1::SESSION_STATE_PAUSED;
    // Nobody could end the pause while we hold the data folder.
    if (arguments.no_wait || (paused && arguments.data)) {
      if (!answer.limit_reached().empty()) return ExitWith(kNoTrialYet, answer.limit_reached());
      return ExitWith(
          kNoTrialYet,
          session.id() + (paused ? " is paused" : " needs the results of running trials"));
    }
    absl::SleepFor(client::RetryDelay(answer));
  }
}

}  // namespace

absl::Status Ask(const Arguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const Service service, OpenService(arguments));
  NATGRAD_ASSIGN_OR_RETURN(const auto session, service.client.OpenSession(arguments.session));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session state, session.Get());
  if (!arguments.json) NATGRAD_RETURN_IF_ERROR(CheckShellVariables(state.spec()));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Trial trial, AwaitTrial(session, arguments));
  if (arguments.json) {
    PrintRecord(JsonLine(state.spec(), trial));
  } else {
    PrintAssignments(state.spec(), trial);
  }
  return absl::OkStatus();
}

}  // namespace natgrad::cli
