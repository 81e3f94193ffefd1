#include "core/gaussian/encoding/excursions.h"

#include <algorithm>

namespace natgrad {
namespace {

// These constants are heuristics with no derivation. They trade the evaluations spent after
// convergence against the chance of finding better discrete values, which bench/mixed_targets.py
// measures. Deviations are in search coordinates, where a run starts with 1 by default.

// The first deviation of an excursion that holds another option of a choice, or a neighbouring
// level. Another option may have its optimum anywhere, while the next level has it nearby.
constexpr double kOptionDeviation = 0.5;
constexpr double kLevelDeviation = 0.3;
// The first deviation of a search that resumes at a sweep's new best point.
constexpr double kSweptDeviation = 0.05;
// An excursion is abandoned when its continuous deviations fall below this without a new best.
constexpr double kHopelessDeviation = 0.04;
// Outside an excursion, the run has settled when its continuous deviations are below kTiedDeviation
// and its kTiedSamples best samples have tied in kMaxTies generations in a row.
constexpr double kTiedDeviation = 1e-4;
constexpr int kTiedSamples = 3;
constexpr int kMaxTies = 3;

// The run ends after this many excursions in a row without a new best.
constexpr int kMaxFailedExcursions = 8;
// A sweep tries every level of an ordered variable with at most this many, and otherwise only the
// two neighbouring levels.
constexpr int kMaxSweptLevels = 16;

bool IsMixed(const Space& space) {
  const auto discrete = std::ranges::count_if(
      space.free_variables(), [&](int index) { return space.variable(index).discrete(); });
  return discrete > 0 && discrete < std::ssize(space.free_variables());
}

// Resets the encoding so that its choices favour the options of `point`, and returns the position
// of `point`.
Eigen::VectorXd BeginAt(const Point& point, Encoding& encoding) {
  encoding.Reset();
  encoding.Favour(point, 1);
  return encoding.Encode(point, encoding.start());
}

}  // namespace

Excursions::Excursions(const Space& space, bool noisy)
    : space_(space), enabled_(!noisy && IsMixed(space)) {}

bool Excursions::RecordIfBest(const Point& point, const Outcome& outcome) {
  if (!enabled_ || !RanksBefore(outcome, best_)) return false;
  best_ = outcome.ValueAndConstraints();
  best_point_ = point;
  space_.conditions().Canonicalize(best_point_);
  failures_ = 0;
  sweep_.BeginRound();
  holds_.BeginRound();
  return true;
}

void Excursions::Observe(const Point& point, const Outcome& outcome, Encoding& encoding) {
  if (!RecordIfBest(point, outcome)) return;
  encoding.Release();
  sweeping_ = false;
}

// The margin makes some samples change a level, so a whole generation rarely ties even on a
// plateau. Ties are therefore looked for among the best samples only.
std::optional<Convergence> Excursions::Settled(std::span<const ScoredSample> ranked,
                                               const Encoding& encoding, const Strategy& strategy) {
  if (!enabled_) return std::nullopt;
  const bool tied =
      ranked.size() >= kTiedSamples && !IsFlat(ranked) && IsFlat(ranked.first(kTiedSamples));
  ties_ = tied ? ties_ + 1 : 0;
  if (!encoding.holding() && ties_ < kMaxTies) return std::nullopt;
  const double tolerance = encoding.holding() ? kHopelessDeviation : kTiedDeviation;
  if (!encoding.ContinuousBelow(strategy, tolerance)) return std::nullopt;
  return Convergence{.message = "no change of a discrete variable has helped"};
}

std::unique_ptr<Strategy> Excursions::StartNextExcursion(const StrategyFactory& make_strategy,
                                                         Random& random, Encoding& encoding) {
  if (best_.failed || failures_ >= kMaxFailedExcursions) return nullptr;
  if (!holds_.listed()) {
    sweep_.List(space_, kMaxSweptLevels, random);
    holds_.List(space_, /*few_levels=*/0, random);
  }
  const std::optional<Assignment> hold = holds_.Next(space_, best_point_);
  if (!hold) return nullptr;
  ++failures_;
  ties_ = 0;
  sweeping_ = true;

  Point start = best_point_;
  start[hold->variable] = hold->value;
  const Eigen::VectorXd position = BeginAt(start, encoding);
  encoding.Hold(*hold);
  const bool choice = space_.variable(hold->variable).kind() == Variable::Kind::kUnordered;
  return make_strategy(position, choice ? kOptionDeviation : kLevelDeviation);
}

void Excursions::ReturnToBest(Encoding& encoding, Strategy& strategy) const {
  if (encoding.holding()) strategy.set_mean(BeginAt(best_point_, encoding));
}

std::optional<Point> Excursions::ProposeSweepPoint(Ticket ticket) {
  if (!sweeping_) return std::nullopt;
  const std::optional<Assignment> change = sweep_.Next(space_, best_point_);
  if (!change) return std::nullopt;
  sweep_tickets_.insert(ticket);
  Point point = best_point_;
  point[change->variable] = change->value;
  return point;
}

std::unique_ptr<Strategy> Excursions::ObserveSweepPoint(const Point& point, const Outcome& outcome,
                                                        const StrategyFactory& make_strategy,
                                                        Encoding& encoding) {
  if (!RecordIfBest(point, outcome)) return nullptr;
  return make_strategy(BeginAt(point, encoding), kSweptDeviation);
}

}  // namespace natgrad
