// `natgrad tell` reports the result of a trial that `natgrad ask` handed out.
#include <cerrno>
#include <fstream>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/flag_values.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"
#include "client/cpp/field_path.h"
#include "client/cpp/trial.h"
#include "client/worker/output/outputs.h"
#include "client/worker/process/pipes.h"

namespace natgrad::cli {
namespace {

struct TellArguments {
  SessionArguments session;
  int64_t trial = 0;
  std::optional<std::string> value;
  std::vector<std::string> metrics;
  std::vector<std::string> constraints;
  // A file of numbers, or "-" for standard input.
  std::optional<std::string> residuals;
  std::optional<std::string> failure;
  std::optional<std::string> interruption;
  bool stopped_early = false;
  bool ran_to_end = false;
  int attempt = 0;
  std::string ticket;
  bool json = false;
};

// The file is read as a job reads a list from a simulator's output.
absl::Status ReadResiduals(const std::string& path, v1::Result& result) {
  std::ifstream file(path, std::ios::binary);
  if (path != "-" && !file)
    return absl::InvalidArgumentError(worker::SystemError(path, errno).message());
  std::istream& input = path == "-" ? std::cin : file;
  std::string text(worker::kMaxOutputBytes + 1, '\0');
  text.resize(input.read(text.data(), std::ssize(text)).gcount());
  if (text.size() > worker::kMaxOutputBytes)
    return absl::InvalidArgumentError("is over 8 MiB long");
  const auto numbers = worker::Outputs({.text = std::move(text)}, {}).Numbers({});
  if (!numbers.ok()) return absl::InvalidArgumentError(numbers.status().message());
  result.mutable_residuals()->Add(numbers->begin(), numbers->end());
  return absl::OkStatus();
}

bool HasNumbers(const TellArguments& given) {
  return given.value || !given.metrics.empty() || !given.constraints.empty() || given.residuals;
}

absl::StatusOr<v1::Result> ToldResult(const TellArguments& given) {
  v1::Trial trial;
  trial.set_id(given.trial);
  trial.set_attempt(given.attempt);
  trial.set_ticket(given.ticket);
  if (given.interruption) {
    if (HasNumbers(given)) return FieldError("--interrupt", "takes no value, metric or constraint");
    return client::Interruption(trial, *given.interruption);
  }

  v1::Result result = given.failure ? client::Failure(trial, *given.failure)
                                    : client::Success(trial, client::Metrics());
  // Without either flag, the server goes by its last answer to `natgrad should-stop`.
  result.clear_stopped_early();
  if (given.stopped_early || given.ran_to_end) result.set_stopped_early(given.stopped_early);
  if (given.value) {
    NATGRAD_ASSIGN_OR_RETURN(const double value, FlagNumber("VALUE", *given.value));
    result.set_value(value);
  }
  for (const std::string& text : given.metrics) {
    NATGRAD_ASSIGN_OR_RETURN(const Setting metric, SplitSetting("--metric", text));
    const std::string flag = "--metric " + metric.name;
    if (result.metrics().contains(metric.name)) return FieldError(flag, "is given twice");
    NATGRAD_ASSIGN_OR_RETURN((*result.mutable_metrics())[metric.name],
                             FlagNumber(flag, metric.value));
  }
  for (const std::string& text : given.constraints) {
    NATGRAD_ASSIGN_OR_RETURN(const double constraint, FlagNumber("--constraint", text));
    result.add_constraints(constraint);
  }
  if (given.residuals) {
    NATGRAD_RETURN_IF_ERROR(Within("--residuals", ReadResiduals(*given.residuals, result)));
  }
  return result;
}

// The user gave one result, so an error should not name its position in the request's list. Only
// the server knows whether a result needs numbers, since that of a stopped trial does not.
absl::Status ExplainRefusal(const absl::Status& status, const TellArguments& given) {
  const std::optional<client::ElementError> error = client::ErrorInList(status, "results");
  if (!error) return status;
  const bool lacks_numbers =
      !HasNumbers(given) && !given.failure && !given.interruption && !given.stopped_early;
  if (!lacks_numbers || !absl::IsInvalidArgument(status) || given.trial == 0) return error->status;
  return FieldError("VALUE",
                    "is required, or else --metric, --stopped-early, --fail or --interrupt");
}

absl::Status Tell(const TellArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const v1::Result result, ToldResult(arguments));
  NATGRAD_ASSIGN_OR_RETURN(const SessionConnection connection, ConnectToSession(arguments.session));
  const client::Session& session = connection.session;
  const absl::StatusOr<v1::TellResponse> answer = session.Tell({result});
  if (!answer.ok()) return ExplainRefusal(answer.status(), arguments);
  const std::string& note = answer->acknowledgements(0).note();
  if (!note.empty()) Note(absl::StrCat("trial ", result.trial_id(), ": ", note));
  if (arguments.json) PrintRecord(Json(*answer));
  return absl::OkStatus();
}

}  // namespace

Command TellCommand() {
  const auto arguments = std::make_shared<TellArguments>();
  Command command{
      .name = "tell",
      .summary = "Report a trial's result",
      .examples = {"natgrad tell filter \"$trial_id\" -1.5",
                   "natgrad tell filter 7 --metric error_db=0.3 --metric ringing_volts=1e-6",
                   "natgrad tell filter 7 --fail 'the mesh is invalid'"},
      .run = [arguments] { return Tell(*arguments); }};
  AddSessionFlags(command, arguments->session);
  command.Add("TRIAL", &arguments->trial, "The trial's id", {.required = true});
  command.Add("VALUE", &arguments->value, "The first objective, unless it is among the metrics",
              {.keeps_empty = true, .may_be_negative = true});
  command.Add("--metric", &arguments->metrics, "A named number; may be repeated",
              {.value_name = "NAME=X"});
  command.Add("--constraint", &arguments->constraints, "Holds when <= 0; may be repeated",
              {.value_name = "X"});
  command.Add("--residuals", &arguments->residuals,
              "Numbers whose squares sum to the objective; - is standard input",
              {.value_name = "FILE", .keeps_empty = true});
  command.Add("--fail", &arguments->failure, "This point fails, and ranks worst",
              {.value_name = "REASON", .keeps_empty = true});
  command.Add("--interrupt", &arguments->interruption,
              "This machine failed; the point goes out again",
              {.value_name = "REASON", .excludes = {"--fail"}, .keeps_empty = true});
  command.Add("--stopped-early", &arguments->stopped_early,
              "It was cut short as hopeless, and needs no number [as should-stop last said]",
              {.excludes = {"--fail", "--interrupt"}});
  command.Add("--ran-to-end", &arguments->ran_to_end,
              "It is a full result, whatever should-stop said",
              {.excludes = {"--fail", "--interrupt", "--stopped-early"}});
  command.Add("--attempt", &arguments->attempt, "The attempt that this is about [the current one]");
  command.Add("--ticket", &arguments->ticket, "Refuse the result if the trial is now another point",
              {.value_name = "TEXT"});
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
