#include "server/query/watch.h"

#include <algorithm>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/records/history.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// Returns the trial that `step` ended or retracted, unless a later step has changed that trial
// again.
absl::StatusOr<std::optional<v1::Trial>> EndedTrial(const storage::Step& step,
                                                    const History& history) {
  // A step has only one of these ids, and the others read as zero.
  const int64_t id = std::max({step.observed(), step.withdrawn(), step.retracted()});
  if (id == 0) return std::nullopt;
  NATGRAD_ASSIGN_OR_RETURN(storage::TrialRecord record, history.ReadTrial(id));
  // A trial that has since got a late result, or was retracted, is sent once, at that later step.
  const v1::TrialState state = record.trial().state();
  if (step.has_withdrawn() && state != v1::TRIAL_STATE_ABANDONED) return std::nullopt;
  if (step.has_observed() && state == v1::TRIAL_STATE_RETRACTED) return std::nullopt;
  return std::move(*record.mutable_trial());
}

}  // namespace

absl::StatusOr<Watch> Watch::Start(StoreReader& store, const std::string& project,
                                   const v1::WatchSessionRequest& request) {
  NATGRAD_ASSIGN_OR_RETURN(const SessionRow row,
                           ReadSessionRow(store, {project, request.session_id()}));
  if (request.after_revision() < 0) return FieldError("after_revision", "must not be negative");
  Watch watch(store, row);
  if (request.has_after_revision()) watch.revision_ = request.after_revision();
  return watch;
}

absl::StatusOr<std::optional<v1::WatchSessionResponse>> Watch::Next() {
  NATGRAD_ASSIGN_OR_RETURN(const std::optional<StatusRow> row, store_->FindStatus(key_));
  if (!row) return SessionNotFound(id_);
  NATGRAD_ASSIGN_OR_RETURN(const auto status, ParseStored<storage::SessionStatus>(row->body));
  const int64_t last = status.progress().revision();
  if (caught_up_ && revision_ == last) return std::nullopt;
  if (!revision_) revision_ = last;
  if (revision_ > last) return FieldError("after_revision", "is past the session's revision");

  v1::WatchSessionResponse message;
  NATGRAD_RETURN_IF_ERROR(AddTrials(last, message));
  *message.mutable_progress() = status.progress();
  message.set_revision(*revision_);
  caught_up_ = revision_ == last;
  stopped_ = status.progress().state() == v1::SESSION_STATE_STOPPED;
  return message;
}

absl::Status Watch::AddTrials(int64_t last, v1::WatchSessionResponse& message) {
  const History history(*store_, key_);
  size_t bytes = 0;
  return history.VisitEvents(
      *revision_, [&](int64_t revision, const storage::Event& event) -> absl::StatusOr<bool> {
        if (revision > last) return false;
        for (; steps_sent_ < event.steps_size(); ++steps_sent_) {
          NATGRAD_ASSIGN_OR_RETURN(auto trial, EndedTrial(event.steps(steps_sent_), history));
          if (!trial) continue;
          bytes += trial->ByteSizeLong();
          if (bytes > kMaxPageBytes && !message.trials().empty()) return false;
          *message.add_trials() = *std::move(trial);
        }
        steps_sent_ = 0;
        revision_ = revision;
        return message.trials_size() < kMaxPageSize;
      });
}

}  // namespace natgrad::server
