#include "core/stopping/referee.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "core/stopping/curve.h"
#include "core/stopping/finished_runs.h"
#include "core/stopping/first_batch.h"
#include "core/stopping/forecast.h"

namespace natgrad::stopping {
namespace {

// A trial is hopeless if its chance of winning is below this times the share of its steps that a
// stop saves. Tuned on bench/early_stopping.py.
constexpr double kHopelessChance = 0.1;

// Rivals judge a trial until so many runs have finished. No more than so many rivals are asked.
constexpr size_t kFirstBatchRuns = 3;
constexpr size_t kMaxRivals = 64;

}  // namespace

struct Referee::State {
  const Curve* Find(int64_t trial) const {
    const auto entry = running.find(trial);
    return entry == running.end() ? nullptr : &entry->second;
  }

  // With limits, the leading rivals may turn out to be infeasible. And curves that do not show the
  // objective say nothing until it is known how they relate to it.
  bool RivalsMayJudge() const {
    return finished.runs().size() < kFirstBatchRuns && !settings.limited &&
           finished.curves_show_objective();
  }

  std::vector<const Curve*> Rivals() const {
    std::vector<const Curve*> rivals;
    for (const FinishedRun& run : finished.runs()) rivals.push_back(&run.curve);
    for (auto each = running.begin(); each != running.end() && rivals.size() < kMaxRivals; ++each) {
      rivals.push_back(&each->second);
    }
    return rivals;
  }

  std::optional<double> UnboundedGuess(const Curve& curve) const {
    if (curve.knots().empty() || finished.HasDiverged(curve)) return std::nullopt;
    if (const auto forecast = MakeForecast(curve, finished)) return forecast->losing_value;
    if (!finished.curves_show_objective()) return std::nullopt;
    // The curve is taken to keep its distance from a finished one.
    const auto [step, value] = curve.knots().back();
    for (const FinishedRun& run : finished.runs()) {
      if (run.curve.Covers(step)) return run.value + (value - run.curve.ValueAt(step));
    }
    return std::nullopt;
  }

  RefereeSettings settings;
  FinishedRuns finished;
  std::map<int64_t, Curve> running = {};
  int stopped_by_rivals = 0;
};

Referee::Referee(RefereeSettings settings)
    : state_(std::make_unique<State>(State{settings, FinishedRuns(settings.noisy)})) {}
Referee::Referee(Referee&& other) noexcept = default;
Referee& Referee::operator=(Referee&& other) noexcept = default;
Referee::~Referee() = default;

void Referee::Measure(int64_t trial, Measurement measurement) {
  state_->running[trial].Add(measurement);
}

void Referee::NoteValue(int64_t trial, double value, bool feasible) {
  auto run = state_->running.extract(trial);
  if (!std::isfinite(value)) return;
  state_->finished.Add(run ? std::move(run.mapped()) : Curve(), value, feasible);
  state_->settings.limited |= !feasible;
}

void Referee::NoteStopped(int64_t trial) {
  if (state_->running.erase(trial) > 0 && state_->RivalsMayJudge()) ++state_->stopped_by_rivals;
}

void Referee::Forget(int64_t trial) { state_->running.erase(trial); }

bool Referee::IsHopeless(int64_t trial) const {
  const Curve* curve = state_->Find(trial);
  if (curve == nullptr || curve->count() == 0) return false;
  const FinishedRuns& finished = state_->finished;
  const double share_left = 1 - finished.ShareDone(curve->last().step);
  if (share_left == 0 && !finished.runs().empty()) return false;
  if (!std::isfinite(curve->last().value)) {
    return share_left > 0 && finished.best() && finished.HasDiverged(*curve);
  }
  if (state_->RivalsMayJudge())
    return TrailsRivals(*curve, state_->Rivals(), state_->stopped_by_rivals);
  if (!finished.curves_predict()) return false;
  const std::optional<Forecast> forecast = MakeForecast(*curve, finished);
  return forecast && forecast->trusted &&
         forecast->chance_of_winning < kHopelessChance * share_left;
}

std::optional<double> Referee::GuessValue(int64_t trial) const {
  const Curve* curve = state_->Find(trial);
  const std::optional<double> best = state_->finished.best();
  if (curve == nullptr || !best || *best == DBL_MAX) return std::nullopt;
  const std::optional<double> guess = state_->UnboundedGuess(*curve);
  if (!guess || std::isnan(*guess)) return std::nullopt;
  return std::clamp(*guess, std::nextafter(*best, DBL_MAX), DBL_MAX);
}

}  // namespace natgrad::stopping
