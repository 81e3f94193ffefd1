#include "server/query/overview.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

#include "base/status_macros.h"
#include "server/query/session_view.h"
#include "server/query/trial_sample.h"
#include "server/records/history.h"
#include "server/records/trial_ids.h"

namespace natgrad::server {
namespace {

// The sizes of an overview. None was tuned: larger ones give finer plots, and make each of the
// dashboard's polls slower.
constexpr int kMostMoments = 100;
constexpr int64_t kMostSampledTrials = 500;
constexpr int64_t kFewestSampledTrials = 10;
constexpr PageLimit kNewestTrials = {.rows = 300, .bytes = size_t{4} << 20U};

// Adds at most about kMostMoments of the moments. They are spaced evenly in the square root of the
// number of results, a compromise between a linear axis and a logarithmic one.
void AddThinned(std::vector<v1::Moment> moments, v1::Overview& overview) {
  if (moments.empty()) return;
  const double last = moments.back().results();
  const auto slot = [&](size_t i) {
    return std::ceil(kMostMoments * std::sqrt(moments[i].results() / last));
  };
  for (size_t i = 0; i < moments.size(); ++i) {
    if (moments.size() <= kMostMoments || i + 1 == moments.size() || slot(i) != slot(i + 1)) {
      *overview.add_moments() = std::move(moments[i]);
    }
  }
}

absl::Status AddMilestones(StoreReader& store, SessionKey key, v1::Overview& overview) {
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<MilestoneRow> rows, store.ListMilestones(key));
  std::vector<v1::Moment> moments;
  for (const MilestoneRow& row : rows) {
    NATGRAD_ASSIGN_OR_RETURN(auto milestone, ParseStored<storage::Milestone>(row.body));
    if (milestone.has_moment()) moments.push_back(std::move(*milestone.mutable_moment()));
    if (milestone.has_improvement()) *overview.add_improvements() = milestone.improvement();
  }
  AddThinned(std::move(moments), overview);
  return absl::OkStatus();
}

bool IsWaitingDesign(const v1::Trial& trial) { return trial.enqueued() && !trial.has_start_time(); }

// Returns the newest trials, newest first. A long queue of designs would crowd out the trials that
// have run, so queued trials are passed over while the newest one is a design that waits.
absl::StatusOr<Page<TrialRow>> ReadNewestTrials(StoreReader& store, SessionKey key) {
  NATGRAD_ASSIGN_OR_RETURN(Page<TrialRow> newest,
                           store.ListTrialsBefore(key, INT64_MAX, {}, kNewestTrials));
  if (newest.rows.empty()) return newest;
  NATGRAD_ASSIGN_OR_RETURN(const auto record, ParseTrialRecord(newest.rows.front().body));
  if (!IsWaitingDesign(record.trial())) return newest;
  const Condition not_queued = {.column = Condition::Column::kState,
                                .comparison = Condition::Comparison::kUnequal,
                                .operand = v1::TRIAL_STATE_QUEUED};
  return store.ListTrialsBefore(key, INT64_MAX, {not_queued}, kNewestTrials);
}

// Returns how many trials have an id up to `last_id`.
int64_t CountTrialsUpTo(int64_t last_id, const storage::SessionStatus& status) {
  int64_t count = last_id;
  for (const storage::IdGap& gap : status.id_gaps()) {
    if (IdOfTrialNumber(status, gap.trials_before() + 1) <= last_id) count -= gap.skipped();
  }
  return std::min(count, TrialCount(status.progress()));
}

absl::Status AddAttempts(const std::vector<TrialRow>& newest_first, v1::Overview& overview) {
  for (const TrialRow& row : std::views::reverse(newest_first)) {
    NATGRAD_ASSIGN_OR_RETURN(const auto record, ParseTrialRecord(row.body));
    const v1::Trial& trial = record.trial();
    if (!trial.has_start_time()) continue;
    v1::Attempt& attempt = *overview.add_attempts();
    attempt.set_trial_id(trial.id());
    attempt.set_state(trial.state());
    attempt.set_stopped_early(trial.stopped_early());
    attempt.set_worker(trial.worker());
    *attempt.mutable_start_time() = trial.start_time();
    if (trial.has_end_time()) *attempt.mutable_end_time() = trial.end_time();
  }
  return absl::OkStatus();
}

// Returns the ids of evenly spaced trials, fewer if trials are large. The stride is a power of two,
// so that a growing session's sample keeps earlier trials rather than jumping to others.
std::vector<int64_t> SampledIds(const std::vector<TrialRow>& newest_first,
                                const storage::SessionStatus& status) {
  if (newest_first.empty()) return {};
  size_t largest = 1;
  for (const TrialRow& row : newest_first) largest = std::max(largest, row.body.size());
  const int64_t room =
      std::clamp<int64_t>(kNewestTrials.bytes / largest, kFewestSampledTrials, kMostSampledTrials);
  const int64_t count = CountTrialsUpTo(newest_first.front().id, status);
  int64_t stride = 1;
  while (stride * room < count) stride *= 2;
  std::vector<int64_t> ids;
  for (int64_t number = 1; number <= count; number += stride) {
    ids.push_back(IdOfTrialNumber(status, number));
  }
  return ids;
}

absl::StatusOr<std::vector<v1::Trial>> ReadSample(StoreReader& store, SessionKey key,
                                                  const std::vector<int64_t>& ids) {
  NATGRAD_ASSIGN_OR_RETURN(std::vector<TrialRow> rows, store.FindTrials(key, ids));
  std::ranges::sort(rows, {}, &TrialRow::id);
  NATGRAD_ASSIGN_OR_RETURN(std::vector<v1::Trial> trials, ParseTrials(rows));
  std::erase_if(trials, [](const v1::Trial& trial) {
    return trial.state() == v1::TRIAL_STATE_RETRACTED || IsWaitingDesign(trial);
  });
  return trials;
}

}  // namespace

absl::StatusOr<v1::Overview> ReadOverview(StoreReader& store, const SessionRow& row,
                                          int first_variable) {
  v1::Overview overview;
  NATGRAD_ASSIGN_OR_RETURN(*overview.mutable_session(), ViewSession(store, row));
  NATGRAD_RETURN_IF_ERROR(AddMilestones(store, row.key, overview));
  NATGRAD_ASSIGN_OR_RETURN(const Page<TrialRow> newest, ReadNewestTrials(store, row.key));
  NATGRAD_RETURN_IF_ERROR(AddAttempts(newest.rows, overview));
  NATGRAD_ASSIGN_OR_RETURN(const auto status, ParseStored<storage::SessionStatus>(row.status.body));
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<v1::Trial> sample,
                           ReadSample(store, row.key, SampledIds(newest.rows, status)));
  NATGRAD_ASSIGN_OR_RETURN(*overview.mutable_sample(),
                           Tabulate(sample, overview.session().spec(), first_variable));
  return overview;
}

}  // namespace natgrad::server
