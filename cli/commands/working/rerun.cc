// `natgrad rerun` evaluates a stored trial again, and shows the old and the new numbers.
#include <algorithm>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/jobs/jobs.h"
#include "cli/jobs/single_trial.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/trial_choice.h"
#include "client/worker/input/forms.h"
#include "client/worker/result/verdict.h"

namespace natgrad::cli {
namespace {

struct RerunArguments {
  std::string job;
  std::optional<std::string> session;
  // A trial's id, or "best".
  std::string trial;
  ServerArguments server;
  bool json = false;
};

// Checks that the session has each of the job's parameters in the same shape and under the same
// condition, which the job's placeholders need. The bounds may differ.
absl::Status RequireParameters(const v1::Spec& job, const v1::Spec& session) {
  for (const v1::Parameter& wanted : job.parameters()) {
    const auto fits = [&](const v1::Parameter& stored) {
      return stored.name() == wanted.name() && worker::ShapeOf(stored) == worker::ShapeOf(wanted) &&
             stored.when() == wanted.when();
    };
    if (std::ranges::any_of(session.parameters(), fits)) continue;
    return FieldError("space." + wanted.name(),
                      "the session has no parameter of this name, shape and condition");
  }
  return absl::OkStatus();
}

// The connection is closed again on return, so that a long simulation does not hold a data folder.
absl::StatusOr<v1::Trial> FetchTrial(const RerunArguments& arguments, const worker::Job& job) {
  NATGRAD_ASSIGN_OR_RETURN(const int64_t choice, ParseTrialChoice("TRIAL", arguments.trial));
  NATGRAD_ASSIGN_OR_RETURN(const ServerConnection connection, ConnectToServer(arguments.server));
  NATGRAD_ASSIGN_OR_RETURN(const auto session, connection.client.OpenSession(job.session.id()));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session state, session.Get());
  NATGRAD_RETURN_IF_ERROR(RequireParameters(job.session.spec(), state.spec()));
  NATGRAD_ASSIGN_OR_RETURN(const int64_t id, ResolveTrialChoice(choice, state));
  return session.GetTrial(id);
}

absl::Status Rerun(const RerunArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const auto stored,
                           ReadStoredSession(arguments.session, arguments.server));
  NATGRAD_ASSIGN_OR_RETURN(const worker::Job job,
                           LoadRunnableJob(arguments.job, std::nullopt, stored));
  NATGRAD_ASSIGN_OR_RETURN(v1::Trial trial, FetchTrial(arguments, job));
  // The job's own formulas fill its placeholders, also for a trial that has failed.
  for (const auto& [name, number] : worker::DerivedValuesOf(*job.simulator, trial, {})) {
    (*trial.mutable_derived())[name] = number;
  }
  NATGRAD_ASSIGN_OR_RETURN(const worker::Evaluation evaluation,
                           EvaluateAlone(job, trial, KeptPrefix(job)));
  PrintEvaluation(*job.simulator, trial, evaluation, arguments.json);
  return RequireSuccess(evaluation);
}

}  // namespace

Command RerunCommand() {
  const auto arguments = std::make_shared<RerunArguments>();
  Command command{.name = "rerun",
                  .summary = "Repeat one trial and keep its folder; store nothing",
                  .examples = {"natgrad rerun job.toml 17 --data natgrad-data",
                               "natgrad rerun job.toml best --server HOST:7070"},
                  .run = [arguments] { return Rerun(*arguments); }};
  AddJobArgument(command, arguments->job);
  AddStoredSessionFlag(command, arguments->session);
  command.Add("TRIAL", &arguments->trial, "The trial's number, or best", {.required = true});
  AddServerOrDataFlags(command, arguments->server);
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
