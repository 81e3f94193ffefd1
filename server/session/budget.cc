#include "server/session/budget.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "google/protobuf/util/message_differencer.h"
#include "server/session/clock.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

constexpr std::array kLimitPaths = {"budget.max_evaluations", "budget.target",
                                    "budget.max_duration"};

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
              const storage::SessionStatus& status) {
  const v1::Budget& budget = status.budget();
  const v1::Progress& progress = status.progress();
  if (budget.has_target() && progress.has_best_value() && !status.target_unconfirmed() &&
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

void CopyLimit(const std::string& path, const v1::Budget& from, v1::Budget& to) {
  if (path == "budget.max_evaluations") {
    from.has_max_evaluations() ? to.set_max_evaluations(from.max_evaluations())
                               : to.clear_max_evaluations();
  } else if (path == "budget.target") {
    from.has_target() ? to.set_target(from.target()) : to.clear_target();
  } else {
    to.clear_max_duration();
    if (from.has_max_duration()) *to.mutable_max_duration() = from.max_duration();
  }
}

// Storage format 1 did not keep it. A limit above the one that is declared now was most likely
// raised by hand, so the declaration counts as unchanged there.
v1::Budget GuessLastDeclared(v1::Budget current, const v1::Budget& declared) {
  if (declared.has_max_evaluations() && current.max_evaluations() > declared.max_evaluations()) {
    CopyLimit("budget.max_evaluations", declared, current);
  }
  if (declared.has_max_duration() &&
      FromProto(current.max_duration()) > FromProto(declared.max_duration())) {
    CopyLimit("budget.max_duration", declared, current);
  }
  return current;
}

void Declare(const v1::Budget& declared, storage::SessionStatus& status) {
  const v1::Budget last = status.has_declared_budget()
                              ? status.declared_budget()
                              : GuessLastDeclared(status.budget(), declared);
  for (const char* path : kLimitPaths) {
    v1::Budget edited = last;
    CopyLimit(path, declared, edited);
    if (!google::protobuf::util::MessageDifferencer::Equals(edited, last)) {
      CopyLimit(path, declared, *status.mutable_budget());
    }
  }
  *status.mutable_declared_budget() = declared;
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

absl::Status CheckFunction(const v1::Function& function) {
  const std::string field = "session.function.digests";
  NATGRAD_RETURN_IF_ERROR(CheckSize(field, function.digests_size(), kMaxFunctionParts, "parts"));
  for (const auto& [part, digest] : function.digests()) {
    NATGRAD_RETURN_IF_ERROR(CheckName(field, part));
    NATGRAD_RETURN_IF_ERROR(CheckLabel(field, digest));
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
    } else if (std::ranges::count(kLimitPaths, path) > 0) {
      CopyLimit(path, from, to);
    } else if (path == "declared_budget") {
      const v1::Budget& declared = request.session().declared_budget();
      NATGRAD_RETURN_IF_ERROR(Within("session.budget", CheckBudget(declared)));
      Declare(declared, status);
    } else if (path == "function") {
      NATGRAD_RETURN_IF_ERROR(CheckFunction(request.session().function()));
      status.clear_function();
      if (request.session().has_function()) {
        *status.mutable_function() = request.session().function();
      }
    } else {
      return FieldError("update_mask", absl::StrCat("names \"", path,
                                                    "\"; only paused, function, declared_budget, ",
                                                    "budget and its fields can be updated"));
    }
  }
  NATGRAD_RETURN_IF_ERROR(Within("session.budget", CheckBudget(to)));
  return status;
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
                 storage::SessionStatus& status) {
  v1::Progress& progress = *status.mutable_progress();
  Stop stop = FindStop(goal, convergence, status);
  progress.set_stop_reason(stop.reason);
  progress.set_stop_message(std::move(stop.message));
  if (stop.reason != v1::STOP_REASON_UNSPECIFIED) {
    progress.set_state(v1::SESSION_STATE_STOPPED);
  } else {
    progress.set_state(status.paused() ? v1::SESSION_STATE_PAUSED : v1::SESSION_STATE_ACTIVE);
  }
}

}  // namespace natgrad::server
