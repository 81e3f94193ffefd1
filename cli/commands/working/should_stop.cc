// `natgrad should-stop` reports a measurement of a running trial, and says whether to stop it.
//
// Only the answer "stop" exits with 0. A script tests the command with `if`, which takes every
// error for false, so a simulation runs on through an outage or a mistyped flag.
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/exit_code.h"
#include "cli/flag_values.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"
#include "client/cpp/trial.h"

namespace natgrad::cli {
namespace {

struct ShouldStopArguments {
  SessionArguments session;
  int64_t trial = 0;
  std::string step;
  std::optional<std::string> value;
  int attempt = 0;
  std::string ticket;
  bool json = false;
};

absl::StatusOr<v1::Measurement> GivenMeasurement(const ShouldStopArguments& given) {
  NATGRAD_ASSIGN_OR_RETURN(const double step, FlagNumber("STEP", given.step));
  if (!given.value) return FieldError("VALUE", "is required");
  NATGRAD_ASSIGN_OR_RETURN(const double value, FlagNumber("VALUE", *given.value));
  return client::MakeMeasurement(step, value);
}

absl::Status BlameStepArgument(const absl::Status& refusal) {
  const std::optional<FieldViolation> violation = ViolationOf(refusal);
  const bool is_step = violation && violation->field == "measurements[0].step";
  return is_step ? FieldError("STEP", violation->cause) : refusal;
}

absl::Status ShouldStop(const ShouldStopArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const v1::Measurement measurement, GivenMeasurement(arguments));
  v1::Trial trial;
  trial.set_id(arguments.trial);
  trial.set_attempt(arguments.attempt);
  trial.set_ticket(arguments.ticket);
  NATGRAD_ASSIGN_OR_RETURN(const SessionConnection connection, ConnectToSession(arguments.session));
  const absl::StatusOr<v1::ReportMeasurementsResponse> answer =
      connection.session.ReportMeasurements(trial, {measurement});
  if (!answer.ok()) return BlameStepArgument(answer.status());

  if (answer->stop()) {
    Note(absl::StrCat("trial ", trial.id(), ": ", answer->reason()));
  } else if (answer->lost()) {
    Note(absl::StrCat("trial ", trial.id(),
                      ": this attempt has ended, so the measurement was not stored"));
  }
  const char* word = answer->stop() ? "stop" : "continue";
  PrintRecord(arguments.json ? Json(*answer) : word);
  return answer->stop() ? absl::OkStatus() : ExitWith(kContinue, "");
}

}  // namespace

Command ShouldStopCommand() {
  const auto arguments = std::make_shared<ShouldStopArguments>();
  Command command{
      .name = "should-stop",
      .summary = "Report a measurement in mid-run; exit with 0 only if the trial is to stop",
      .examples =
          {"if natgrad should-stop wing \"$trial_id\" 200 0.031; then kill \"$solver\"; fi"},
      .run = [arguments] { return ShouldStop(*arguments); }};
  AddSessionFlags(command, arguments->session);
  command.Add("TRIAL", &arguments->trial, "The trial's id", {.required = true});
  command.Add("STEP", &arguments->step, "How far it has come, such as an iteration",
              {.required = true});
  command.Add("VALUE", &arguments->value, "The first objective so far",
              {.keeps_empty = true, .may_be_negative = true});
  command.Add("--attempt", &arguments->attempt, "Report only for this attempt [the current one]");
  command.Add("--ticket", &arguments->ticket, "Refuse the report if the trial is now another point",
              {.value_name = "TEXT", .must_be_utf8 = true});
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
