#include "core/gaussian/encoding/excursions.h"

#include <algorithm>

namespace natgrad {
namespace {

// Standard deviations, as a share of a run's usual first ones. Another option may have its optimum
// anywhere, while the next level has it nearby.
constexpr double kOptionDeviation = 0.5;
constexpr double kLevelDeviation = 0.3;
constexpr double kSweptDeviation = 0.05;
constexpr double kHopelessDeviation = 0.04;
constexpr double kTiedDeviation = 1e-4;

constexpr int kMaxFailedExcursions = 8;
constexpr int kMaxSweptLevels = 16;
constexpr int kMaxTies = 3;

bool IsMixed(const Space& space) {
  const auto discrete = std::ranges::count_if(
      space.free_variables(), [&](int index) { return space.variable(index).discrete(); });
  return discrete > 0 && discrete < std::ssize(space.free_variables());
}

// Resets the encoding to the point's options, and returns its position.
Eigen::VectorXd BeginAt(const Point& point, Encoding& encoding) {
  encoding.Reset();
  encoding.Favour(point, 1);
  return encoding.Encode(point, encoding.start());
}

}  // namespace

Excursions::Excursions(const Space& space, bool noisy)
    : space_(space), enabled_(!noisy && IsMixed(space)) {}

bool Excursions::Improves(const Point& point, const Outcome& outcome) {
  if (!enabled_ || !RanksBefore(outcome, best_)) return false;
  best_ = outcome.ValueAndConstraints();
  best_point_ = point;
  failures_ = 0;
  sweep_.BeginRound();
  holds_.BeginRound();
  return true;
}

void Excursions::Observe(const Point& point, const Outcome& outcome, Encoding& encoding) {
  if (!Improves(point, outcome)) return;
  encoding.Release();
  sweeping_ = false;
}

// Changed levels keep a generation from being flat, so ties are looked for among its best samples.
std::optional<Convergence> Excursions::Settled(std::span<const ScoredSample> ranked,
                                               const Encoding& encoding, const Strategy& strategy) {
  if (!enabled_) return std::nullopt;
  const bool tied = ranked.size() > 2 && !IsFlat(ranked) && IsFlat(ranked.first(3));
  ties_ = tied ? ties_ + 1 : 0;
  if (!encoding.holding() && ties_ < kMaxTies) return std::nullopt;
  const double tolerance = encoding.holding() ? kHopelessDeviation : kTiedDeviation;
  if (!encoding.ContinuousBelow(strategy.Deviations(), tolerance)) return std::nullopt;
  return Convergence{.message = "no change of a discrete variable has helped"};
}

std::unique_ptr<Strategy> Excursions::SetOut(const StrategyFactory& make_strategy, Random& random,
                                             Encoding& encoding) {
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

void Excursions::ReturnHome(Encoding& encoding, Strategy& strategy) const {
  if (encoding.holding()) strategy.set_mean(BeginAt(best_point_, encoding));
}

std::optional<Point> Excursions::ProposeChange(Ticket ticket) {
  if (!sweeping_) return std::nullopt;
  const std::optional<Assignment> change = sweep_.Next(space_, best_point_);
  if (!change) return std::nullopt;
  sweep_tickets_.insert(ticket);
  Point point = best_point_;
  point[change->variable] = change->value;
  return point;
}

std::unique_ptr<Strategy> Excursions::ObserveChange(const Point& point, const Outcome& outcome,
                                                    const StrategyFactory& make_strategy,
                                                    Encoding& encoding) {
  if (!Improves(point, outcome)) return nullptr;
  return make_strategy(BeginAt(point, encoding), kSweptDeviation);
}

}  // namespace natgrad
