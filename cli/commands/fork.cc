// `natgrad fork` creates a changed session that starts from another's results.
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/session_text.h"
#include "cli/transfer/fork_spec.h"
#include "cli/transfer/intake.h"
#include "client/worker/job/job.h"
#include "server/spec/origin.h"

namespace natgrad::cli {
namespace {

struct ForkArguments {
  SessionArguments session;
  std::string job;
  ForkChanges changes;
  bool json = false;
};

absl::StatusOr<worker::Job> NewJob(const v1::Session& source, const ForkArguments& arguments) {
  if (!arguments.job.empty()) return worker::LoadJob(arguments.job);
  NATGRAD_ASSIGN_OR_RETURN(v1::Session session, ChangedByFlags(source, arguments.changes));
  return worker::Job{.session = std::move(session)};
}

// Without the value, which the new goal takes from the metrics.
v1::ImportedTrial Carried(const v1::Trial& trial, const v1::Spec& source, const Intake& intake) {
  v1::ImportedTrial carried;
  *carried.mutable_params() = trial.params();
  carried.set_origin(server::OriginOfCopy(trial));
  v1::Result& result = *carried.mutable_result();
  *result.mutable_metrics() = trial.metrics();
  *result.mutable_constraints() = trial.constraints();
  *result.mutable_residuals() = trial.residuals();
  if (!trial.has_value()) {
    result.set_failure(trial.reason());
    result.set_failure_kind(trial.failure_kind());
  }
  if (!trial.gradient().empty() &&
      source.objectives(0).metric() == intake.spec().objectives(0).metric() &&
      intake.codec().AdmitGradient(trial.gradient()).ok()) {
    *result.mutable_gradient() = trial.gradient();
  }
  return carried;
}

void Carry(const v1::Trial& trial, const v1::Spec& source, Intake& intake) {
  const std::string example = absl::StrCat("trial ", trial.id());
  if (trial.state() != v1::TRIAL_STATE_COMPLETED && trial.state() != v1::TRIAL_STATE_FAILED) {
    return intake.LeaveOut("no result", example + " is " + StateName(trial.state()));
  }
  const auto refusal = ViolationOf(intake.Add(Carried(trial, source, intake)));
  if (!refusal) return;
  const std::string& field = refusal->field;
  if (field == "value") {
    intake.LeaveOut("no metric \"" + intake.spec().objectives(0).metric() + "\"", example);
  } else if (absl::StartsWith(field, "metrics[")) {
    intake.LeaveOut("no metric " + field.substr(8, field.size() - 9), example);
  } else {
    intake.LeaveOut(field + " does not fit", example + ": " + refusal->cause);
  }
}

absl::Status Fork(const ForkArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const SessionConnection connection, ConnectToSession(arguments.session));
  const client::Session& source = connection.session;
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session old, source.Get());
  NATGRAD_ASSIGN_OR_RETURN(const worker::Job job, NewJob(old, arguments));
  const v1::Session& wanted = job.session;
  if (wanted.id() == old.id()) {
    return FieldError(arguments.job.empty() ? "--name" : arguments.job,
                      "the new session needs another name than \"" + old.id() + "\"");
  }
  const auto session = connection.client.CreateSession(wanted.id(), wanted.spec(), wanted.budget());
  if (!session.ok()) {
    return arguments.job.empty() ? session.status() : worker::Locate(job, session.status());
  }

  // The results come from the old session's simulator, so a run on the fork must notice another.
  // A fork that is repeated keeps what a run has recorded since.
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session created, session->Get());
  if (old.has_function() && !created.has_function()) {
    NATGRAD_RETURN_IF_ERROR(session->Update({.function = old.function()}).status());
  }

  NATGRAD_ASSIGN_OR_RETURN(Intake intake, Intake::Open(*session));
  const auto carry = [&](const v1::Trial& trial) {
    Carry(trial, old.spec(), intake);
    return absl::OkStatus();
  };
  // The sum of the squared residuals is the old objective, and says nothing of another.
  const v1::Objective& before = old.spec().objectives(0);
  const v1::Objective& now = intake.spec().objectives(0);
  const bool same_goal = before.metric() == now.metric() && before.direction() == now.direction();
  NATGRAD_RETURN_IF_ERROR(source.ForEachTrial(
      carry, "", "", same_goal ? client::Residuals::kInclude : client::Residuals::kOmit));
  return intake.Finish(arguments.json);
}

void AddChangeFlags(Command& command, ForkChanges& changes) {
  const auto rules = [](const char* value_name) {
    return FlagRules{
        .value_name = value_name, .group = "Changes, in place of a job file", .excludes = {"JOB"}};
  };
  command.Add("--name", &changes.name, "Of the new session", rules("NAME"));
  command.Add("--bounds", &changes.bounds, "An empty side stays; may be repeated",
              rules("PARAMETER=LOW:HIGH"));
  command.Add("--constraint", &changes.constraints, "An empty side has none; may be repeated",
              rules("METRIC=LOW:HIGH"));
  command.Add("--minimize", &changes.minimize, "The new objective", rules("METRIC"));
  FlagRules maximize = rules("METRIC");
  maximize.excludes.emplace_back("--minimize");
  command.Add("--maximize", &changes.maximize, "The new objective", maximize);
  command.Add("--algorithm", &changes.algorithm, "With its default options", rules("NAME"));
  command.Add("--seed", &changes.seed, "[the old one]", rules("N"));
  command.Add("--max-evaluations", &changes.max_evaluations, "New evaluations [the old limit]",
              rules("N"));
  command.Add("--target", &changes.target, "[the old one, if the objective is the same]",
              rules("X"));
}

}  // namespace

Command ForkCommand() {
  const auto arguments = std::make_shared<ForkArguments>();
  Command command{
      .name = "fork",
      .summary = "Start a changed session from another's results",
      .examples =
          {"natgrad fork filter wider.toml --data natgrad-data",
           "natgrad fork filter --name wider --bounds r1=100:1e6 --constraint ringing_volts=:1e-4"},
      .run = [arguments] { return Fork(*arguments); }};
  AddSessionFlags(command, arguments->session);
  command.Add("JOB", &arguments->job, "The new session's job file");
  AddChangeFlags(command, arguments->changes);
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
