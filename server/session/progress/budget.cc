#include "server/session/progress/budget.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "server/spec/proto_time.h"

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

Stop FindStop(const Goal& goal, const std::optional<Convergence>& convergence, bool awaits_enqueued,
              const storage::SessionStatus& status) {
  const v1::Budget& budget = status.budget();
  const v1::Progress& progress = status.progress();
  if (budget.has_target() && progress.has_best_value() && !status.target_unconfirmed() &&
      goal.Orient(progress.best_value()) <= goal.Orient(budget.target())) {
    return {v1::STOP_REASON_TARGET,
            absl::StrCat("the target ", NumberText(budget.target()), " is reached")};
  }
  // Convergence is reported before the limits, since raising those would not let the session go on.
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
  if (HasStalled(status) && !awaits_enqueued) {
    return {v1::STOP_REASON_MAX_STALL, absl::StrCat("the limit of ", budget.max_stall(),
                                                    " evaluations without a gain is reached")};
  }
  return {};
}

}  // namespace

bool HasStalled(const storage::SessionStatus& status) {
  return status.budget().has_max_stall() &&
         status.progress().stall() >= status.budget().max_stall();
}

int64_t PlannedEvaluations(const storage::SessionStatus& status, int64_t planned) {
  const v1::Budget& budget = status.budget();
  const v1::Progress& progress = status.progress();
  const int64_t limit = budget.max_evaluations();
  if (!budget.has_max_duration() || progress.evaluations() == 0) return limit;
  const double share =
      absl::FDivDuration(FromProto(progress.elapsed()), FromProto(budget.max_duration()));
  if (share < 0.5) return limit;
  if (share >= 1) return planned;
  const int64_t begun = progress.evaluations() + progress.running() + progress.queued();
  int64_t expected = begun + static_cast<int64_t>(progress.evaluations() * (1 - share) / share);
  if (limit > 0) expected = std::min(expected, limit);
  return begun >= planned ? expected : std::min(expected, planned);
}

void DecideState(const Goal& goal, const std::optional<Convergence>& convergence,
                 bool awaits_enqueued, storage::SessionStatus& status) {
  v1::Progress& progress = *status.mutable_progress();
  Stop stop = FindStop(goal, convergence, awaits_enqueued, status);
  progress.set_stop_reason(stop.reason);
  progress.set_stop_message(std::move(stop.message));
  if (stop.reason != v1::STOP_REASON_UNSPECIFIED) {
    progress.set_state(v1::SESSION_STATE_STOPPED);
  } else {
    progress.set_state(status.paused() ? v1::SESSION_STATE_PAUSED : v1::SESSION_STATE_ACTIVE);
  }
}

}  // namespace natgrad::server
