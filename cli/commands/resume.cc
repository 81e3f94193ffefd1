// `natgrad resume` ends a session's pause, and may change its budget.
#include <google/protobuf/util/time_util.h>

#include "absl/time/time.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/exit_code.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/session_text.h"

namespace natgrad::cli {
namespace {

struct ResumeArguments {
  SessionArguments session;
  std::optional<int64_t> max_evaluations;
  std::optional<std::string> max_duration;
  std::optional<int64_t> max_stall;
  std::optional<double> target;
  bool no_target = false;
  bool json = false;
};

absl::StatusOr<v1::Budget> ChangedBudget(v1::Budget budget, const ResumeArguments& arguments) {
  if (arguments.max_evaluations) budget.set_max_evaluations(*arguments.max_evaluations);
  if (arguments.max_stall) budget.set_max_stall(*arguments.max_stall);
  if (arguments.target) budget.set_target(*arguments.target);
  if (arguments.no_target) budget.clear_target();
  if (arguments.max_duration) {
    absl::Duration duration;
    if (!absl::ParseDuration(*arguments.max_duration, &duration)) {
      return FieldError("--max-duration", "must be a time such as 90s or 1h30m");
    }
    *budget.mutable_max_duration() = google::protobuf::util::TimeUtil::MicrosecondsToDuration(
        absl::ToInt64Microseconds(duration));
  }
  return budget;
}

absl::Status Resume(const ResumeArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const SessionConnection connection, ConnectToSession(arguments.session));
  const client::Session& session = connection.session;
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session before, session.Get());
  NATGRAD_ASSIGN_OR_RETURN(const v1::Budget budget, ChangedBudget(before.budget(), arguments));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session after,
                           session.Update({.budget = budget, .paused = false}));
  PrintState(after, arguments.json);
  if (!session.done()) return absl::OkStatus();
  return ExitWith(kOtherError, "the session stays stopped; --help lists the limits you can raise");
}

}  // namespace

Command ResumeCommand() {
  const auto arguments = std::make_shared<ResumeArguments>();
  Command command{
      .name = "resume",
      .summary = "Go on after a pause, or with a larger budget",
      .examples = {"natgrad resume filter", "natgrad resume filter --max-evaluations 5000"},
      .run = [arguments] { return Resume(*arguments); }};
  AddSessionFlags(command, arguments->session);
  command.Add("--max-evaluations", &arguments->max_evaluations, "The new total");
  command.Add("--max-duration", &arguments->max_duration, "The new total, such as 1h30m");
  command.Add("--max-stall", &arguments->max_stall,
              "Stop after so many evaluations without a gain");
  command.Add("--no-target", &arguments->no_target, "Remove the target",
              {.excludes = {"--target"}});
  command.Add("--target", &arguments->target, "The new target value");
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
