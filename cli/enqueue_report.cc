#include "cli/enqueue_report.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace natgrad::cli {
namespace {

absl::StatusOr<std::string> BudgetWarning(const client::Session& session,
                                          const v1::Session& state) {
  int64_t waiting = 0;
  const auto count = [&waiting](const v1::Trial& /*trial*/) {
    ++waiting;
    return absl::OkStatus();
  };
  NATGRAD_RETURN_IF_ERROR(session.ForEachTrial(count, "state = queued AND enqueued = true"));
  const v1::Progress& progress = state.progress();
  const int64_t needed = progress.evaluations() + progress.running() + progress.queued();
  const v1::Budget& budget = state.budget();
  if (waiting > 0 && budget.has_max_evaluations() && needed > budget.max_evaluations()) {
    return absl::StrCat("the budget leaves ", std::min(waiting, needed - budget.max_evaluations()),
                        " of the ", waiting, " queued designs without an evaluation; to run all, ",
                        "raise max_evaluations to ", needed,
                        " in the job file or with `natgrad resume`");
  }
  if (waiting > 0 && progress.state() == v1::SESSION_STATE_STOPPED) {
    return absl::StrCat(
        "the queued designs will not run, as the session is stopped: ", progress.stop_message(),
        "\nChange the budget in the job file or with `natgrad resume`.");
  }
  return "";
}

}  // namespace

absl::StatusOr<EnqueueReport> EnqueueAndReport(const client::Session& session,
                                               const std::vector<v1::Design>& designs,
                                               client::Draws draws) {
  EnqueueReport report;
  if (!designs.empty()) {
    NATGRAD_ASSIGN_OR_RETURN(const auto answer, session.Enqueue(designs, draws));
    for (const v1::Acknowledgement& each : answer.acknowledgements()) {
      ++(each.repeated() ? report.already_there : report.added);
      report.trial_ids.push_back(each.trial_id());
    }
  }
  NATGRAD_ASSIGN_OR_RETURN(report.session, session.Get());
  NATGRAD_ASSIGN_OR_RETURN(report.budget_warning, BudgetWarning(session, report.session));
  return report;
}

}  // namespace natgrad::cli
