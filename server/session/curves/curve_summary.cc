#include "server/session/curves/curve_summary.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "server/spec/proto_time.h"

namespace natgrad::server {
namespace {

using Numbers = google::protobuf::RepeatedField<double>;

// Enough for a median that ignores a few odd runs, and few enough to follow a search that moves to
// slower or faster points. The count was not tuned.
constexpr int kTypicalRuns = 15;
// Ten thousand years, the most that a google.protobuf.Duration may hold.
constexpr double kMostSecondsSaved = 315'576'000'000;

// Steps are finite, but their sums and quotients need not be.
double Capped(double number) { return std::min(number, std::numeric_limits<double>::max()); }

void AddToNewest(double number, Numbers& newest) {
  if (newest.size() == kTypicalRuns) newest.erase(newest.begin());
  newest.Add(number);
}

double LowerMedian(const Numbers& numbers) {
  std::vector<double> sorted(numbers.begin(), numbers.end());
  std::ranges::sort(sorted);
  return sorted[(sorted.size() - 1) / 2];
}

void RankAmongLeaders(int64_t id, double value, storage::CurveTally& tally) {
  auto& leaders = *tally.mutable_leaders();
  storage::CurveTally::Leader& added = *leaders.Add();
  added.set_trial_id(id);
  added.set_value(value);
  for (int i = leaders.size() - 1; i > 0 && value < leaders[i - 1].value(); --i) {
    leaders.SwapElements(i, i - 1);
  }
  if (leaders.size() > kLeadingCurves) leaders.RemoveLast();
}

void RecordFullRun(const Goal& goal, const storage::TrialRecord& record,
                   storage::CurveTally& tally) {
  const v1::Trial& trial = record.trial();
  const double last_step = trial.last_measurement().step();
  if (trial.feasible()) RankAmongLeaders(trial.id(), goal.Orient(trial.value()), tally);
  AddToNewest(last_step, *tally.mutable_final_steps());
  if (!record.has_reports()) return;
  const double steps = last_step - record.reports().first_step();
  const double seconds =
      absl::ToDoubleSeconds(FromProto(trial.end_time()) - FromProto(record.reports().first_time()));
  if (steps > 0 && seconds >= 0) {
    AddToNewest(Capped(seconds / steps), *tally.mutable_seconds_per_step());
  }
}

void EstimateSavings(const storage::CurveTally& tally, v1::CurveSummary& summary) {
  if (tally.final_steps().empty()) return;
  summary.set_final_step(LowerMedian(tally.final_steps()));
  const double in_full = Capped(static_cast<double>(tally.stopped_trials()) * summary.final_step());
  summary.set_steps_saved(std::max(in_full - tally.stopped_steps(), 0.0));
  if (tally.seconds_per_step().empty()) return;
  const double seconds = summary.steps_saved() * LowerMedian(tally.seconds_per_step());
  *summary.mutable_time_saved() = ToProto(absl::Seconds(std::min(seconds, kMostSecondsSaved)));
}

}  // namespace

void RecordCurve(const Goal& goal, const storage::TrialRecord& record,
                 storage::SessionStatus& status) {
  const v1::Trial& trial = record.trial();
  if (!trial.has_last_measurement() && !trial.stopped_early()) return;
  v1::CurveSummary& summary = *status.mutable_progress()->mutable_curves();
  if (trial.stopped_early()) summary.set_stopped_early(summary.stopped_early() + 1);
  if (!trial.has_last_measurement()) return;

  storage::CurveTally& tally = *status.mutable_curve_tally();
  if (trial.has_value()) RecordFullRun(goal, record, tally);
  if (!trial.imported()) {
    const double last_step = trial.last_measurement().step();
    summary.set_steps_run(Capped(summary.steps_run() + last_step));
    if (trial.stopped_early()) {
      tally.set_stopped_trials(tally.stopped_trials() + 1);
      tally.set_stopped_steps(Capped(tally.stopped_steps() + last_step));
    }
  }
  EstimateSavings(tally, summary);
}

}  // namespace natgrad::server
