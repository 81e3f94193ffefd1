#include "server/importance/analyzed_trials.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "base/suggestion.h"
#include "core/support/random.h"
#include "server/records/stored_records.h"
#include "server/records/trial_ids.h"

namespace natgrad::server {
namespace {

// A large session's sample has three parts. Its first trials explore the whole space, those before
// and after the chosen trial lie near it, and the rest are scattered over all trials. The sizes
// were not tuned: they bound the time and memory of a call, and are several times what a model
// takes.
constexpr PageLimit kFirstTrials = {.rows = 500, .bytes = size_t{8} << 20U};
constexpr PageLimit kTrialsOnEachSide = {.rows = 250, .bytes = size_t{4} << 20U};
constexpr int64_t kScatteredTrials = 1'000;
constexpr size_t kScatteredBytes = size_t{32} << 20U;
constexpr size_t kTrialsPerQuery = 25;

// An error about an unknown metric considers this many of the known ones.
constexpr size_t kMostMetricsSuggested = 50;

// A design of this many trials shows the poor parts of the space, whatever was stopped before it.
// It is the least that a refusal suggests to any session.
constexpr int kFewestInFairSample = 32;

using RowsById = std::map<int64_t, std::string>;

// One from each of equal stretches of the trials, in a random order. A fixed stride could keep step
// with a grid or with Sobol's sequence.
std::vector<int64_t> ScatteredIds(const storage::SessionStatus& status) {
  const int64_t count = TrialCount(status.progress());
  const int64_t stretches = std::min(count, kScatteredTrials);
  Random random(0);
  std::vector<int64_t> ids;
  for (int64_t i = 0; i < stretches; ++i) {
    const int64_t before = i * count / stretches;
    const int64_t length = (i + 1) * count / stretches - before;
    ids.push_back(IdOfTrialNumber(status, before + 1 + random.Below(length)));
  }
  random.Shuffle(ids);
  return ids;
}

absl::Status AddScatteredRows(StoreReader& store, const SessionRow& row, RowsById& rows) {
  NATGRAD_ASSIGN_OR_RETURN(const auto status, ParseStored<storage::SessionStatus>(row.status.body));
  std::vector<int64_t> ids = ScatteredIds(status);
  std::erase_if(ids, [&](int64_t id) { return rows.contains(id); });
  size_t bytes = 0;
  for (size_t i = 0; i < ids.size() && bytes < kScatteredBytes; i += kTrialsPerQuery) {
    const std::vector<int64_t> some(ids.begin() + i,
                                    ids.begin() + std::min(ids.size(), i + kTrialsPerQuery));
    NATGRAD_ASSIGN_OR_RETURN(std::vector<TrialRow> found, store.FindTrials(row.key, some));
    for (TrialRow& each : found) {
      bytes += each.body.size();
      if (each.state == v1::TRIAL_STATE_COMPLETED || each.state == v1::TRIAL_STATE_FAILED) {
        rows[each.id] = std::move(each.body);
      }
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<RowsById> ReadSampledRows(StoreReader& store, const SessionRow& row,
                                         int64_t trial_id) {
  static_assert(v1::TRIAL_STATE_FAILED == v1::TRIAL_STATE_COMPLETED + 1);
  const std::vector<Condition> ended = {
      {Condition::Column::kState, Condition::Comparison::kAtLeast, v1::TRIAL_STATE_COMPLETED},
      {Condition::Column::kState, Condition::Comparison::kAtMost, v1::TRIAL_STATE_FAILED}};
  RowsById rows;
  const auto add = [&rows](absl::StatusOr<Page<TrialRow>> page) {
    if (!page.ok()) return page.status();
    for (TrialRow& each : page->rows) rows[each.id] = std::move(each.body);
    return absl::OkStatus();
  };
  NATGRAD_RETURN_IF_ERROR(add(store.ListTrials(row.key, 0, ended, kFirstTrials)));
  NATGRAD_RETURN_IF_ERROR(add(store.ListTrialsBefore(row.key, trial_id, ended, kTrialsOnEachSide)));
  NATGRAD_RETURN_IF_ERROR(add(store.ListTrials(row.key, trial_id, ended, kTrialsOnEachSide)));
  NATGRAD_RETURN_IF_ERROR(AddScatteredRows(store, row, rows));
  rows.erase(trial_id);
  return rows;
}

// Counts the trials that a session's own design has spread over the space.
class FairSample {
 public:
  explicit FairSample(const v1::Spec& spec)
      : is_fair_(spec.algorithm() == "sobol" || spec.algorithm() == "latin-hypercube" ||
                 spec.algorithm() == "random") {}

  void Add(const v1::Trial& trial) {
    if (trial.imported() || trial.enqueued()) return;
    ++size_;
    if (trial.stopped_early()) is_fair_ = false;
  }

  // Whether they are many, and none of them was stopped early.
  bool suffices() const { return is_fair_ && size_ >= kFewestInFairSample; }

 private:
  bool is_fair_;
  int size_ = 0;
};

std::string NameOfToldConstraint(int index) { return absl::StrCat("constraints[", index, "]"); }

std::optional<int> IndexOfToldConstraint(const std::string& name, const v1::Trial& trial) {
  for (int i = 0; i < trial.constraints_size(); ++i) {
    if (name == NameOfToldConstraint(i)) return i;
  }
  return std::nullopt;
}

// Reads a told constraint if `told` is set, and else the metric. A failed trial's numbers are not
// to be trusted.
double NumberOf(const v1::Trial& trial, const std::string& metric, std::optional<int> told) {
  if (trial.state() != v1::TRIAL_STATE_COMPLETED) return NAN;
  if (told) return *told < trial.constraints_size() ? trial.constraints(*told) : NAN;
  const auto found = trial.metrics().find(metric);
  return found != trial.metrics().end() ? found->second : NAN;
}

absl::Status UnknownMetric(const std::string& metric, const v1::Trial& trial) {
  std::set<std::string> known;
  for (const auto& [name, value] : trial.metrics()) known.insert(name);
  for (int i = 0; i < trial.constraints_size(); ++i) known.insert(NameOfToldConstraint(i));
  std::vector<std::string> names(known.begin(), known.end());
  names.resize(std::min(names.size(), kMostMetricsSuggested));
  return FieldError("metric", absl::StrCat("no completed trial has the metric \"", metric, "\"; ",
                                           Suggest(metric, names)));
}

}  // namespace

std::vector<importance::LimitedMetric> LimitedMetricsOf(const v1::Spec& spec,
                                                        const v1::Trial& trial) {
  std::vector<importance::LimitedMetric> limits;
  limits.reserve(trial.constraints_size() + spec.constraints_size());
  for (int i = 0; i < trial.constraints_size(); ++i) {
    limits.push_back({.name = NameOfToldConstraint(i), .upper = 0});
  }
  for (const v1::Constraint& constraint : spec.constraints()) {
    limits.push_back({.name = constraint.metric(),
                      .lower = constraint.has_lower() ? constraint.lower() : -kInfinity,
                      .upper = constraint.has_upper() ? constraint.upper() : kInfinity});
  }
  return limits;
}

absl::StatusOr<AnalyzedTrials> ReadAnalyzedTrials(StoreReader& store, const SessionRow& row,
                                                  const v1::Spec& spec, const SpaceCodec& codec,
                                                  const v1::Trial& trial,
                                                  const std::string& metric) {
  importance::Trials trials{
      .space = codec.space(), .noisy = spec.noisy(), .limits = LimitedMetricsOf(spec, trial)};
  const std::optional<int> told = IndexOfToldConstraint(metric, trial);
  const int read_limits =
      std::ssize(trials.limits) <= importance::kMaxLimitedMetrics ? std::ssize(trials.limits) : 0;
  bool known = told.has_value();
  const auto add = [&](const v1::Trial& each) -> absl::Status {
    NATGRAD_ASSIGN_OR_RETURN(trials.points.emplace_back(), codec.Decode(each.params()));
    trials.values.push_back(NumberOf(each, metric, told));
    known = known || each.metrics().contains(metric);
    for (int i = 0; i < read_limits; ++i) {
      const auto index = i < trial.constraints_size() ? std::optional(i) : std::nullopt;
      trials.limits[i].values.push_back(NumberOf(each, trials.limits[i].name, index));
    }
    return absl::OkStatus();
  };

  NATGRAD_RETURN_IF_ERROR(add(trial));
  NATGRAD_ASSIGN_OR_RETURN(const RowsById rows, ReadSampledRows(store, row, trial.id()));
  std::vector<Point> stopped;
  FairSample design(spec);
  design.Add(trial);
  for (const auto& [id, body] : rows) {
    NATGRAD_ASSIGN_OR_RETURN(const storage::TrialRecord record, ParseTrialRecord(body));
    design.Add(record.trial());
    if (record.trial().stopped_early()) {
      NATGRAD_ASSIGN_OR_RETURN(stopped.emplace_back(), codec.Decode(record.trial().params()));
    } else {
      NATGRAD_RETURN_IF_ERROR(add(record.trial()));
    }
  }
  if (!known) return UnknownMetric(metric, trial);
  if (design.suffices()) stopped.clear();
  return AnalyzedTrials{std::move(trials), std::move(stopped)};
}

}  // namespace natgrad::server
