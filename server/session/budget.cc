#include "server/session/budget.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/session/clock.h"

namespace natgrad::server {
namespace {

struct Stop {
  v1::StopReason reason = v1::STOP_REASON_UNSPECIFIED;
  std::string message;
};

v1::StopReason ToStopReason(Convergence::Reason reason) {
  switch (reason) {
    case Convergence::Reason::kExhausted:
      return v1::STOP_REASON_EXHAUSTED;
    case Convergence::Reason::kAllFailed:
      return v1::STOP_REASON_ALL_FAILED;
    case Convergence::Reason::kAllEqual:
      return v1::STOP_REASON_ALL_EQUAL;
    case Convergence::Reason::kConverged:
      break;
  }
  return v1::STOP_REASON_CONVERGED;
}

Stop FindStop(const Goal& goal, const std::optional<Convergence>& convergence,
              const v1::Budget& budget, const v1::Progress& progress) {
  if (budget.has_target() && progress.has_best_value() &&
      goal.Orient(progress.best_value()) <= goal.Orient(budget.target())) {
    return {v1::STOP_REASON_TARGET,
            absl::StrCat("the target ", NumberText(budget.target()), " is reached")};
  }
  // Before the limits: raising those would not let a converged session go on.
  if (convergence) return {ToStopReason(convergence->reason), convergence->message};
  if (budget.has_max_evaluations() && progress.evaluations() >= budget.max_evaluations()) {
    return {v1::STOP_REASON_MAX_EVALUATIONS,
            absl::StrCat("the budget of ", budget.max_evaluations(), " evaluations is spent")};
  }
  const absl::Duration max_duration = FromProto(budget.max_duration());
  if (budget.has_max_duration() && FromProto(progress.elapsed()) >= max_duration) {
    return {v1::STOP_REASON_MAX_DURATION,
            absl::StrCat("the time limit of ", absl::FormatDuration(max_duration), " is reached")};
  }
  return {};
}

std::vector<std::string> PathsToUpdate(const v1::UpdateSessionRequest& request) {
  const auto& named = request.update_mask().paths();
  if (!named.empty()) return {named.begin(), named.end()};
  std::vector<std::string> paths;
  const v1::Budget& budget = request.session().budget();
  if (request.session().paused()) paths.emplace_back("paused");
  if (budget.has_max_evaluations()) paths.emplace_back("budget.max_evaluations");
  if (budget.has_target()) paths.emplace_back("budget.target");
  if (budget.has_max_duration()) paths.emplace_back("budget.max_duration");
  return paths;
}

}  // namespace

absl::Status CheckBudget(const v1::Budget& budget) {
  if (budget.has_max_evaluations() && budget.max_evaluations() < 1) {
    return FieldError("max_evaluations",
                      absl::StrCat("is ", budget.max_evaluations(), "; it must be at least 1"));
  }
  if (!std::isfinite(budget.target())) return FieldError("target", "must be finite");
  if (budget.max_duration().nanos() < 0 || budget.max_duration().nanos() > 999'999'999) {
    return FieldError("max_duration.nanos", "must be from 0 to 999999999");
  }
  const absl::Duration duration = FromProto(budget.max_duration());
  if (budget.has_max_duration() &&
      (duration <= absl::ZeroDuration() || duration > absl::Hours(24 * 365 * 100))) {
    return FieldError("max_duration", "must be positive, and at most 100 years");
  }
  return absl::OkStatus();
}

absl::StatusOr<storage::SessionStatus> Updated(storage::SessionStatus status,
                                               const v1::UpdateSessionRequest& request) {
  const v1::Budget& from = request.session().budget();
  v1::Budget& to = *status.mutable_budget();
  for (const std::string& path : PathsToUpdate(request)) {
    if (path == "paused") {
      status.set_paused(request.session().paused());
    } else if (path == "budget") {
      to = from;
    } else if (path == "budget.max_evaluations") {
      from.has_max_evaluations() ? to.set_max_evaluations(from.max_evaluations())
                                 : to.clear_max_evaluations();
    } else if (path == "budget.target") {
      from.has_target() ? to.set_target(from.target()) : to.clear_target();
    } else if (path == "budget.max_duration") {
      to.clear_max_duration();
      if (from.has_max_duration()) *to.mutable_max_duration() = from.max_duration();
    } else {
      return FieldError(
          "update_mask",
          absl::StrCat("names \"", path, "\"; only paused, budget and its fields can be updated"));
    }
  }
  NATGRAD_RETURN_IF_ERROR(Within("session.budget", CheckBudget(to)));
  return status;
}

void DecideState(const Goal& goal, const std::optional<Convergence>& convergence,
                 storage::SessionStatus& status) {
  v1::Progress& progress = *status.mutable_progress();
  Stop stop = FindStop(goal, convergence, status.budget(), progress);
  progress.set_stop_reason(stop.reason);
  progress.set_stop_message(std::move(stop.message));
  if (stop.reason != v1::STOP_REASON_UNSPECIFIED) {
    progress.set_state(v1::SESSION_STATE_STOPPED);
  } else {
    progress.set_state(status.paused() ? v1::SESSION_STATE_PAUSED : v1::SESSION_STATE_ACTIVE);
  }
}

}  // namespace natgrad::server
