// `natgrad resume` ends a session's pause, and may change its budget.
#include <google/protobuf/util/time_util.h>

#include "absl/strings/str_cat.h"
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
  bool no_max_stall = false;
  bool no_target = false;
  bool json = false;
};

absl::StatusOr<v1::Budget> ChangedBudget(v1::Budget budget, const ResumeArguments& arguments) {
  if (arguments.max_evaluations) budget.set_max_evaluations(*arguments.max_evaluations);
  if (arguments.max_stall) budget.set_max_stall(*arguments.max_stall);
  if (arguments.no_max_stall) budget.clear_max_stall();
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

// Says what lifts the reason for which the session has stopped.
std::string HowToGoOn(const v1::Session& session) {
  const v1::Progress& progress = session.progress();
  std::string more_evaluations =
      absl::StrCat("give --max-evaluations above ", progress.evaluations());
  switch (progress.stop_reason()) {
    case v1::STOP_REASON_MAX_EVALUATIONS:
      return more_evaluations;
    case v1::STOP_REASON_MAX_STALL:
      return absl::StrCat("give --max-stall above ", progress.stall(), ", or --no-max-stall");
    case v1::STOP_REASON_MAX_DURATION:
      return "give --max-duration above " +
             absl::FormatDuration(absl::Seconds(progress.elapsed().seconds() + 1));
    case v1::STOP_REASON_TARGET:
      return absl::StrCat("give a --target that is better than ", NumberText(progress.best_value()),
                          ", or --no-target");
    case v1::STOP_REASON_CONVERGED:
    case v1::STOP_REASON_ALL_EQUAL:
      if (!session.budget().has_max_evaluations()) return more_evaluations;
      [[fallthrough]];
    default:
      return "`natgrad fork` starts another search from its results";
  }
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
  return ExitWith(kOtherError, "the session stays stopped; " + HowToGoOn(after));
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
  command.Add("--no-max-stall", &arguments->no_max_stall, "Remove that limit",
              {.excludes = {"--max-stall"}});
  command.Add("--no-target", &arguments->no_target, "Remove the target",
              {.excludes = {"--target"}});
  command.Add("--target", &arguments->target, "The new target value");
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
