#include "server/session/curves/loaded_curves.h"

#include <algorithm>
#include <vector>

#include "base/status_macros.h"
#include "server/records/trial_ids.h"
#include "server/session/curves/curve_summary.h"

namespace natgrad::server {
namespace {

constexpr int64_t kNewestCurves = stopping::kMostRememberedCurves - kLeadingCurves;

// Returns the ids, in order, of the trials that have most to teach. Those without a curve still
// show which values are good.
absl::StatusOr<std::vector<int64_t>> ChooseTrials(const Search& search,
                                                  const storage::SessionStatus& status,
                                                  const History& history) {
  NATGRAD_ASSIGN_OR_RETURN(std::vector<int64_t> ids, history.ListMeasuredTrials(kNewestCurves));
  const int64_t count = TrialCount(status.progress());
  for (int64_t number = count; number > std::max<int64_t>(count - kNewestCurves, 0); --number) {
    ids.push_back(IdOfTrialNumber(status, number));
  }
  for (const auto& leader : status.curve_tally().leaders()) ids.push_back(leader.trial_id());
  if (const auto best = search.best_keeper().Best()) ids.push_back(best->trial_id());
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

// Any further ones are read when they next report.
absl::Status ReadRunningCurves(const Ledger& ledger, const History& history, CurveKeeper& keeper) {
  int room = stopping::kMostRememberedCurves;
  for (const int64_t id : ledger.OpenIds()) {
    const v1::Trial& trial = ledger.FindOpen(id)->trial();
    if (trial.state() != v1::TRIAL_STATE_RUNNING || keeper.Knows(trial)) continue;
    NATGRAD_RETURN_IF_ERROR(keeper.Read(trial, history));
    if (--room == 0) break;
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<CurveKeeper> LoadCurves(const Search& search, const storage::SessionStatus& status,
                                       const Ledger& ledger, const History& history,
                                       const absl::flat_hash_set<int64_t>& left_out) {
  CurveKeeper keeper(search.goal(),
                     {.noisy = search.noisy(), .limited = HasLimits(search.goal(), status)});
  NATGRAD_ASSIGN_OR_RETURN(std::vector<int64_t> ids, ChooseTrials(search, status, history));
  std::erase_if(ids, [&](int64_t id) { return left_out.contains(id) || ledger.FindOpen(id); });
  for (size_t first = 0; first < ids.size(); first += search.trials_per_read()) {
    const size_t last = std::min(ids.size(), first + search.trials_per_read());
    NATGRAD_ASSIGN_OR_RETURN(const History::Trials trials,
                             history.ReadTrials({ids.begin() + first, ids.begin() + last}));
    for (size_t i = first; i < last; ++i) {
      const v1::Trial& trial = trials.at(ids[i]).trial();
      if (trial.state() != v1::TRIAL_STATE_COMPLETED) continue;
      NATGRAD_RETURN_IF_ERROR(keeper.ReadEnded(trial, history));
    }
  }
  NATGRAD_RETURN_IF_ERROR(ReadRunningCurves(ledger, history, keeper));
  return keeper;
}

bool HasLimits(const Goal& goal, const storage::SessionStatus& status) {
  return !goal.constraints().empty() || status.told_constraints() > 0;
}

}  // namespace natgrad::server
