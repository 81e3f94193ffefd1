#include "server/records/nearest_trial.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "base/status_macros.h"
#include "core/support/stable_hash.h"
#include "server/spec/space_codec.h"

namespace natgrad::server {
namespace {

using NearPoint = storage::LimitRecord::NearPoint;

// Enough trials for a median that ignores a few huge penalty values; the count was not tuned. Later
// trials would be a worse guide, since a search crowds them against the limits that bind.
constexpr int kTrialsForTypicalGaps = 9;

// A noisy session keeps runners-up, which take over when repeats show that the nearest point was
// lucky. The count was not tuned; each one adds to the status that every change stores.
constexpr int kNoisyNearPoints = 16;

// Keeps the sum over all limits finite.
constexpr double kLargestRelativeExcess = 1e300;

double RelativeExcess(const LimitReading& reading, int position,
                      const storage::LimitRecord& record) {
  if (reading.Excess() <= 0) return 0;
  const double scale = ScaleOfLimit(reading, position, record);
  return scale > 0 ? std::min(reading.Excess() / scale, kLargestRelativeExcess)
                   : kLargestRelativeExcess;
}

// `readings` may be those of any trial: only their limits are used.
void EstimateTypicalGaps(std::vector<LimitReading> readings, storage::LimitRecord& record) {
  record.clear_typical_gaps();
  for (int i = 0; i < std::ssize(readings); ++i) {
    std::vector<double> gaps;
    for (const storage::LimitRecord::EarlyTrial& early : record.early_trials()) {
      readings[i].value = early.values(i);
      if (readings[i].Excess() != 0) gaps.push_back(std::abs(readings[i].Excess()));
    }
    std::ranges::sort(gaps);
    record.add_typical_gaps(gaps.empty() ? 0 : gaps[(gaps.size() - 1) / 2]);
  }
}

void RankAmongNearPoints(int64_t id, uint64_t key, const std::vector<LimitReading>& readings,
                         bool noisy, storage::LimitRecord& record) {
  const std::vector<LimitReading> broken = BrokenLimits(readings, record);
  auto& points = *record.mutable_near_points();
  const auto known = std::find_if(points.begin(), points.end(),
                                  [key](const NearPoint& point) { return point.key() == key; });
  if (known == points.end() && broken.empty()) return;
  NearPoint& point = known == points.end() ? *points.Add() : *known;
  point.set_key(key);
  point.set_results(point.results() + 1);
  const double change = DistanceFromLimits(readings, record) - point.mean_distance();
  point.set_mean_distance(point.mean_distance() + (change / static_cast<double>(point.results())));
  if (!broken.empty()) {
    point.set_trial_id(id);
    point.set_broken_limits(std::ssize(broken));
    *point.mutable_worst_limit() = broken.front().View();
  }
  std::sort(points.pointer_begin(), points.pointer_end(),
            [](const NearPoint* left, const NearPoint* right) {
              return std::pair(left->mean_distance(), left->trial_id()) <
                     std::pair(right->mean_distance(), right->trial_id());
            });
  if (points.size() > (noisy ? kNoisyNearPoints : 1)) points.RemoveLast();
}

// Each early trial changes the typical gaps, so all of them are ranked again.
void AddEarlyTrial(int64_t id, uint64_t key, std::vector<LimitReading> readings, bool noisy,
                   storage::LimitRecord& record) {
  storage::LimitRecord::EarlyTrial& added = *record.add_early_trials();
  added.set_id(id);
  added.set_key(key);
  for (const LimitReading& reading : readings) added.add_values(reading.value);
  EstimateTypicalGaps(readings, record);
  record.clear_near_points();
  for (const storage::LimitRecord::EarlyTrial& early : record.early_trials()) {
    for (int i = 0; i < std::ssize(readings); ++i) readings[i].value = early.values(i);
    RankAmongNearPoints(early.id(), early.key(), readings, noisy, record);
  }
  if (record.early_trials_size() == kTrialsForTypicalGaps) record.clear_early_trials();
}

bool TypicalGapsAreSettled(const storage::LimitRecord& record) {
  return record.early_trials().empty() && !record.typical_gaps().empty();
}

}  // namespace

double ScaleOfLimit(const LimitReading& reading, int position, const storage::LimitRecord& record) {
  const bool has_gap = position < record.typical_gaps_size();
  return reading.NaturalScale().value_or(has_gap ? record.typical_gaps(position) : 0);
}

double DistanceFromLimits(const std::vector<LimitReading>& readings,
                          const storage::LimitRecord& record) {
  double distance = 0;
  for (int i = 0; i < std::ssize(readings); ++i) distance += RelativeExcess(readings[i], i, record);
  return distance;
}

std::vector<LimitReading> BrokenLimits(const std::vector<LimitReading>& readings,
                                       const storage::LimitRecord& record) {
  std::vector<std::pair<double, int>> order;
  for (int i = 0; i < std::ssize(readings); ++i) {
    if (readings[i].Excess() > 0) order.emplace_back(-RelativeExcess(readings[i], i, record), i);
  }
  std::ranges::sort(order);
  std::vector<LimitReading> broken;
  broken.reserve(order.size());
  for (const auto& [rank, position] : order) broken.push_back(readings[position]);
  return broken;
}

void RecordLimits(const Goal& goal, bool noisy, const v1::Trial& trial, const Point& point,
                  storage::SessionStatus& status) {
  if (!trial.has_value()) return;
  const std::vector<LimitReading> readings = ReadLimits(goal, trial);
  if (readings.empty()) return;
  const uint64_t key = noisy ? StableHash(point) : trial.id();
  storage::LimitRecord& record = *status.mutable_limit_record();
  if (!TypicalGapsAreSettled(record)) {
    AddEarlyTrial(trial.id(), key, readings, noisy, record);
    return;
  }
  // A constraint such as max(0, g) may differ from its limit for the first time long after the
  // early trials. Setting its scale now is safe, as no earlier distance depends on it.
  for (int i = 0; i < record.typical_gaps_size(); ++i) {
    if (record.typical_gaps(i) == 0) record.set_typical_gaps(i, std::abs(readings[i].Excess()));
  }
  RankAmongNearPoints(trial.id(), key, readings, noisy, record);
}

void ReportNearest(storage::SessionStatus& status) {
  v1::Progress& progress = *status.mutable_progress();
  if (progress.best_trial_id() != 0 || status.limit_record().near_points().empty()) {
    progress.clear_nearest_trial_id();
    progress.clear_broken_limits();
    progress.clear_worst_limit();
    return;
  }
  const NearPoint& nearest = status.limit_record().near_points(0);
  progress.set_nearest_trial_id(nearest.trial_id());
  progress.set_broken_limits(nearest.broken_limits());
  *progress.mutable_worst_limit() = nearest.worst_limit();
}

absl::Status AddMissingLimitRecord(const v1::Spec& spec, const History& history,
                                   storage::SessionStatus& status) {
  const bool has_limits = !spec.constraints().empty() || status.told_constraints() > 0;
  const bool has_values =
      status.progress().completed() > status.progress().curves().stopped_early();
  if (status.has_limit_record() || !has_limits || !has_values) return absl::OkStatus();
  const Goal goal(spec);
  NATGRAD_ASSIGN_OR_RETURN(const SpaceCodec codec, SpaceCodec::Create(spec));
  // Once there is a best trial, only the typical gaps are needed, so the scan may stop early.
  const auto has_enough = [&] {
    return status.progress().best_trial_id() != 0 && TypicalGapsAreSettled(status.limit_record());
  };
  const absl::Status end = history.VisitTrials(0, [&](const v1::Trial& trial) -> absl::Status {
    NATGRAD_ASSIGN_OR_RETURN(const Point point, codec.Decode(trial.params()));
    RecordLimits(goal, spec.noisy(), trial, point, status);
    return has_enough() ? absl::CancelledError() : absl::OkStatus();
  });
  ReportNearest(status);
  return has_enough() ? absl::OkStatus() : end;
}

}  // namespace natgrad::server
