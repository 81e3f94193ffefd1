#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/service.h"
#include "cli/text/session_text.h"
#include "cli/transfer/fork_spec.h"
#include "cli/transfer/intake.h"
#include "client/worker/job/job.h"
#include "server/spec/origin.h"

namespace natgrad::cli {
namespace {

absl::StatusOr<worker::Job> NewJob(const v1::Session& source, const Arguments& arguments) {
  if (!arguments.job.empty()) return worker::LoadJob(arguments.job);
  NATGRAD_ASSIGN_OR_RETURN(v1::Session session, ChangedByFlags(source, arguments));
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

}  // namespace

absl::Status Fork(const Arguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const Service service, OpenService(arguments));
  NATGRAD_ASSIGN_OR_RETURN(const auto source, service.client.OpenSession(arguments.session));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session old, source.Get());
  NATGRAD_ASSIGN_OR_RETURN(const worker::Job job, NewJob(old, arguments));
  const v1::Session& wanted = job.session;
  if (wanted.id() == old.id()) {
    return FieldError(arguments.job.empty() ? "--name" : arguments.job,
                      "the new session needs another name than \"" + old.id() + "\"");
  }
  const auto session = service.client.CreateSession(wanted.id(), wanted.spec(), wanted.budget());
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

}  // namespace natgrad::cli
