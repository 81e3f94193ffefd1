#include "server/session/search/rebuilt_search.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/status_macros.h"
#include "core/support/stable_hash.h"
#include "server/session/progress/progress_recorder.h"
#include "server/spec/proto_time.h"

namespace natgrad::server {
namespace {

// A trial that is abandoned and then gets a late result ends twice.
struct TrialEnd {
  int64_t id = 0;
  bool abandoned = false;
};

absl::StatusOr<std::vector<TrialEnd>> ListTrialEnds(const History& history) {
  std::vector<TrialEnd> ends;
  NATGRAD_RETURN_IF_ERROR(
      history.VisitEvents(0, [&](int64_t, const storage::Event& event) -> absl::StatusOr<bool> {
        for (const storage::Step& step : event.steps()) {
          if (step.has_observed()) ends.push_back({.id = step.observed()});
          if (step.has_withdrawn()) ends.push_back({.id = step.withdrawn(), .abandoned = true});
        }
        return true;
      }));
  return ends;
}

// Takes a new search through the ends of a session's trials, one after another.
class Relearner {
 public:
  Relearner(RebuiltSearch& rebuilt, const History& history,
            const absl::flat_hash_set<int64_t>& left_out)
      : rebuilt_(rebuilt), history_(history), left_out_(left_out) {}

  absl::Status TakeIn(TrialEnd end, storage::TrialRecord record) {
    if (!record.has_elapsed()) *record.mutable_elapsed() = ToProto(EstimateElapsed(record.trial()));
    if (record.trial().state() == v1::TRIAL_STATE_RETRACTED || left_out_.contains(end.id)) {
      return absl::OkStatus();
    }
    if (!end.abandoned) return TakeInResult(record);
    abandoned_.insert(end.id);
    CountStalledEvaluation(rebuilt_.status);
    return absl::OkStatus();
  }

  // Returns the hashes of the points whose results stand for a design's own.
  std::vector<uint64_t> TakeSettled() { return std::exchange(settled_, {}); }

 private:
  absl::Status TakeInResult(const storage::TrialRecord& record) {
    Search& search = *rebuilt_.search;
    storage::SessionStatus& status = rebuilt_.status;
    NATGRAD_ASSIGN_OR_RETURN(const v1::Trial trial, history_.WithResiduals(record.trial()));
    NATGRAD_ASSIGN_OR_RETURN(const Point point, search.codec().Decode(trial.params()));
    if (trial.has_value()) {
      status.set_told_constraints(trial.constraints_size());
      status.set_told_residuals(std::max(status.told_residuals(), trial.residual_count()));
    }
    ProgressRecorder recorder(search, status, rebuilt_.milestones);
    search.Relearn(trial, point);
    if (!search.noisy() || !trial.imported()) settled_.push_back(StableHash(point));
    recorder.Record(record, point, ++results_, abandoned_.contains(trial.id()));
    return absl::OkStatus();
  }

  // Storage format 1 did not keep the elapsed time of each result. The estimate adds up the time
  // for which each trial ran after the previous one had ended.
  absl::Duration EstimateElapsed(const v1::Trial& trial) {
    const absl::Time end = FromProto(trial.end_time());
    if (trial.has_start_time()) {
      const absl::Time start = std::max(FromProto(trial.start_time()), last_end_);
      estimated_elapsed_ += std::max(end - start, absl::ZeroDuration());
      last_end_ = end;
    }
    return std::min(estimated_elapsed_, FromProto(rebuilt_.status.progress().elapsed()));
  }

  RebuiltSearch& rebuilt_;
  const History& history_;
  const absl::flat_hash_set<int64_t>& left_out_;
  absl::flat_hash_set<int64_t> abandoned_;
  std::vector<uint64_t> settled_;
  int64_t results_ = 0;
  absl::Duration estimated_elapsed_;
  absl::Time last_end_ = absl::InfinitePast();
};

absl::Status RelearnResults(const History& history, size_t per_read, Relearner& relearner) {
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<TrialEnd> ends, ListTrialEnds(history));
  for (size_t first = 0; first < ends.size(); first += per_read) {
    const size_t last = std::min(ends.size(), first + per_read);
    std::vector<int64_t> ids;
    for (size_t i = first; i < last; ++i) ids.push_back(ends[i].id);
    NATGRAD_ASSIGN_OR_RETURN(const History::Trials trials, history.ReadTrials(ids));
    for (size_t i = first; i < last; ++i) {
      NATGRAD_RETURN_IF_ERROR(relearner.TakeIn(ends[i], trials.at(ends[i].id)));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<RebuiltSearch> RebuildSearch(const Search& search,
                                            const storage::SessionStatus& status,
                                            const Ledger& ledger, const History& history,
                                            const absl::flat_hash_set<int64_t>& left_out) {
  RebuiltSearch rebuilt;
  NATGRAD_ASSIGN_OR_RETURN(rebuilt.search, search.Restarted());
  rebuilt.status = status;
  rebuilt.status.clear_limit_record();
  rebuilt.status.clear_told_constraints();
  rebuilt.status.clear_told_residuals();
  rebuilt.status.clear_curve_tally();
  rebuilt.status.mutable_progress()->clear_curves();
  rebuilt.status.mutable_progress()->clear_stall();
  rebuilt.status.set_outside_evaluations(ledger.evaluations() + ledger.open());
  // What a search makes of a result depends on its budget and its target, so those come first.
  rebuilt.search->SetBudget(rebuilt.status);
  rebuilt.search->FollowBudget(rebuilt.status);

  const int64_t results = ledger.results() - std::ssize(left_out);
  rebuilt.milestones.Erase(ledger.results(), results);
  Relearner relearner(rebuilt, history, left_out);
  NATGRAD_RETURN_IF_ERROR(RelearnResults(history, search.trials_per_read(), relearner));
  std::vector<uint64_t> settled = relearner.TakeSettled();
  rebuilt.milestones.NoteMoment(results, *rebuilt.search);
  for (const int64_t id : ledger.OpenIds()) {
    NATGRAD_ASSIGN_OR_RETURN(const Point point,
                             search.codec().Decode(ledger.FindOpen(id)->trial().params()));
    rebuilt.search->Reserve(id, point);
    // Without noise the design proposes the point again, as the open trial's twin.
    if (search.noisy()) settled.push_back(StableHash(point));
  }
  rebuilt.search->ResumeDesignOf(search, settled);
  return rebuilt;
}

}  // namespace natgrad::server
