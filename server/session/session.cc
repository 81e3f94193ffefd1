#include "server/session/session.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/status_macros.h"
#include "server/records/nearest_trial.h"
#include "server/session/progress/budget.h"
#include "server/session/search/distribution_view.h"
#include "server/session/session_receipts.h"
#include "server/session/status_update.h"

namespace natgrad::server {
namespace {

// A shorter stall still counts as elapsed time, since the evaluations went on through it. The
// length was not tuned.
constexpr absl::Duration kLeastOutage = absl::Seconds(10);
// After so long without another batch, an import is taken to be over and its index is freed. The
// length was not tuned; a later batch only has to rebuild the index.
constexpr absl::Duration kPauseAfterImport = absl::Seconds(30);

}  // namespace

absl::StatusOr<storage::SessionStatus> Session::Update(const v1::UpdateSessionRequest& request) {
  using Response = storage::SessionStatus;
  return AnswerIdempotently<Response>(request, [&]() -> absl::StatusOr<Response> {
    NATGRAD_ASSIGN_OR_RETURN(storage::SessionStatus updated,
                             ApplyUpdate(search_->goal(), status_, request));
    if (updated.budget().max_evaluations() != status_.budget().max_evaluations()) {
      search_->SetBudget(updated);
    }
    status_ = std::move(updated);
    MarkChanged();
    UpdateProgress();
    return status_;
  });
}

v1::Distribution Session::Describe() const {
  return ViewDistribution(search_->optimizer().Describe(), search_->codec(), search_->goal());
}

std::optional<ModelView> Session::Model() const {
  std::optional<LearnedModel> model = search_->optimizer().Describe().model;
  if (!model) return std::nullopt;
  return ModelView(*std::move(model), search_->codec(), search_->goal());
}

void Session::Tick() {
  BeginCall();
  if (now_ > last_import_ + kPauseAfterImport) known_results_ = {};
  ledger_.StoreReports(now_, Ledger::Reports::kDue);
  ExpireLeases();
  UpdateProgress();
  Commit();
}

bool Session::TickIsDue() const {
  const absl::Time now = environment_.clock();
  if (ledger_.running() == 0) return false;
  if (ledger_.next_expiry() <= now && LeasesMayExpire(now)) return true;
  if (ledger_.HasOverlongLease(now) || ledger_.HasReportsToStore(now)) return true;
  const v1::Budget& budget = status_.budget();
  return budget.has_max_duration() && status_.progress().state() != v1::SESSION_STATE_STOPPED &&
         FromProto(status_.progress().elapsed()) + BusyUntil(now) >=
             FromProto(budget.max_duration());
}

void Session::BeginCall() {
  const absl::Time now = environment_.clock();
  if (ledger_.running() > 0) {
    v1::Progress& progress = *status_.mutable_progress();
    *progress.mutable_elapsed() = ToProto(FromProto(progress.elapsed()) + BusyUntil(now));
  }
  now_ = now;
}

absl::Duration Session::BusyUntil(absl::Time now) const {
  // After a longer silence the workers are taken to be gone.
  return std::clamp(now - std::max(now_, environment_.clock.LastStall(kLeastOutage)),
                    absl::ZeroDuration(), ledger_.usual_silence());
}

const v1::Progress& Session::UpdateProgress() {
  v1::Progress& progress = *status_.mutable_progress();
  const v1::SessionState before = progress.state();
  ledger_.ReportCounts(status_);
  running_trials_.Set(progress.running());
  unstored_reports_.Set(ledger_.has_unstored_reports() ? 1 : 0);
  search_->FollowBudget(status_);
  search_->best_keeper().Report(status_);
  ReportNearest(status_);
  DecideState(search_->goal(), search_->optimizer().Converged(), ledger_.has_open_enqueued(),
              status_);
  if (progress.state() != before && progress.state() == v1::SESSION_STATE_STOPPED) {
    spdlog::info("the session stopped: {}", progress.stop_message());
    milestones_.NoteMoment(ledger_.results(), *search_);
  }
  if (progress.state() != before || ledger_.has_changes() || search_->has_steps() ||
      curves_.has_rows()) {
    MarkChanged();
  }
  return progress;
}

void Session::MarkChanged() {
  if (std::exchange(changed_, true)) return;
  status_.mutable_progress()->set_revision(status_.progress().revision() + 1);
  parent_ = status_.update_time().nanos();
  *status_.mutable_update_time() = ToProto(now_);
}

void Session::Commit(Change change, std::optional<storage::Receipt> receipt) {
  if (!std::exchange(changed_, false)) return;
  storage::Event event = search_->TakeSteps();
  event.set_parent(parent_);
  if (receipt) *event.mutable_receipt() = *std::move(receipt);
  change.trials = ledger_.TakeChanges();
  change.attachments = ledger_.TakeAttachments();
  change.erased_curves = ledger_.TakeErasedCurves();
  change.measurements = curves_.TakeRows();
  change.milestones = milestones_.Take();
  for (const TrialRow& trial : change.trials) event.add_changed_trials(trial.id);
  for (const MeasurementRow& row : change.measurements) {
    const auto& ids = event.measured_trials();
    if (ids.empty() || *ids.rbegin() != row.trial_id) event.add_measured_trials(row.trial_id);
  }
  journal_.Append(std::move(change), status_, event);
  pacer_.AddWork(event.steps_size(), environment_.clock() - now_);
  if (pacer_.due()) Checkpoint();
}

}  // namespace natgrad::server
