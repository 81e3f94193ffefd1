#include "core/portfolio/local_searches.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace natgrad {
namespace {

// These constants are heuristics with no derivation. bench/bbob_evaluations.py and
// bench/coco_targets.py measure their effect.
//
// The share of the evaluations when descents look hopeless, and when they look promising.
constexpr double kLeastShare = 0.05;
constexpr double kEvenShare = 0.5;
// With few variables a descent costs far less than a run of the global search, so descents get
// more.
constexpr int kFewVariables = 5;
constexpr double kCheapDescentShare = 0.85;
// Distances, in the variables' first standard deviations. Descents that never come kFarReach
// suggest a rugged function. A descent within kSameBasin of the best point will only find that
// point again. The separable search goes up to kSeparableReach from the start.
constexpr double kFarReach = 0.4;
constexpr double kSameBasin = 0.1;
constexpr double kSeparableReach = 4;
// A descent is slow after this many iterations for each variable.
constexpr int kSlowIterations = 10;
// A descent cannot catch up if it lags by more than kCatchUpFactor times its gain over the last
// kJudgedIterations iterations.
constexpr int kJudgedIterations = 3;
constexpr double kCatchUpFactor = 5;
// The most final values of descents that are kept, and the fewest from which they are judged.
constexpr int kRememberedFinalValues = 31;
constexpr int kLeastFinalValues = 4;
// Values that differ by less than this share count as equal.
constexpr double kSameValueShare = 1e-9;
// After this many descents in a row without a gain, their share of the evaluations falls.
constexpr double kFruitlessDescents = 40;

}  // namespace

LocalSearches::LocalSearches(const Space& space, uint64_t seed)
    : space_(space),
      coordinates_(space),
      random_(seed),
      tried_separable_(!space.manifolds().empty()) {}

StagedSearch& LocalSearches::current() {
  return kind_ == Kind::kSeparable ? static_cast<StagedSearch&>(separable_) : descent_;
}

const StagedSearch& LocalSearches::current() const {
  return kind_ == Kind::kSeparable ? static_cast<const StagedSearch&>(separable_) : descent_;
}

double LocalSearches::Share(double global_best) const {
  if (kind_ == Kind::kLeadingDescent && busy()) {
    if (!DescentIsStruggling()) return 1;
    return best_.value < global_best ? kEvenShare : kEvenShare / 2;
  }
  if (kind_ == Kind::kNone || best_is_unexplored_ || !tried_separable_ ||
      (kind_ == Kind::kSeparable && busy()))
    return 1;
  if (!DescentsArePromising(global_best)) return kLeastShare;
  const double usual = coordinates_.dimension() <= kFewVariables ? kCheapDescentShare : kEvenShare;
  const double share = best_.value <= global_best ? usual : usual / 2;
  return std::max(kLeastShare,
                  share * std::min(1.0, kFruitlessDescents / (fruitless_descents_ + 1.0)));
}

bool LocalSearches::DescentIsStruggling() const {
  const int n = coordinates_.dimension();
  const bool rugged = descent_.iterations() >= 2 + n / 4 && reach_ < kFarReach;
  return rugged || descent_.iterations() > kSlowIterations * std::max(n, 5);
}

// More descents pay when their final values vary by much more than the global search's lead over
// the best of them.
bool LocalSearches::DescentsArePromising(double global_best) const {
  // The first start may be a point of symmetry with no slope, which says nothing about others.
  if (reach_ == 0 && final_values_.empty()) return true;
  if (reach_ < kFarReach) return false;
  if (final_values_.size() < kLeastFinalValues) return true;
  std::vector<double> final_values(final_values_.begin(), final_values_.end());
  std::ranges::sort(final_values);
  const double spread = final_values[(final_values.size() + 2) / 4] - best_.value;
  return spread > 2 * std::max(best_.value - global_best, kSameValueShare * std::abs(best_.value));
}

std::optional<Point> LocalSearches::Propose(Ticket ticket) {
  const bool overtaken =
      best_is_unexplored_ && kind_ != Kind::kSeparable && descent_.iterations() > 0;
  if (!busy() || overtaken) BeginNext();
  const std::optional<Eigen::VectorXd> position = current().Propose(ticket);
  if (!position) return std::nullopt;
  return coordinates_.ToPoint(*position);
}

Eigen::VectorXd LocalSearches::PositionOf(const Point& point) const {
  return coordinates_.ToPosition(point, coordinates_.start());
}

void LocalSearches::BeginNext() {
  if (kind_ != Kind::kSeparable && run_best_ < kInfinity) final_values_.push_back(run_best_);
  if (final_values_.size() > kRememberedFinalValues) final_values_.pop_front();
  run_best_ = kInfinity;
  recent_bests_.clear();
  if (std::exchange(best_is_unexplored_, false)) {
    BeginDescent(Kind::kLeadingDescent, PositionOf(best_.point));
  } else if (kind_ == Kind::kNone) {
    BeginDescent(Kind::kLeadingDescent, coordinates_.start());
  } else if (!std::exchange(tried_separable_, true) && best_.value < kInfinity) {
    BeginSeparable();
  } else {
    ++fruitless_descents_;
    BeginDescent(Kind::kRandomDescent, PositionOf(space_.Sample(random_)));
  }
}

void LocalSearches::BeginDescent(Kind kind, Eigen::VectorXd start) {
  kind_ = kind;
  start_ = std::move(start);
  coordinates_.Recenter(start_);
  descent_ = QuasiNewton(start_, random_);
}

void LocalSearches::BeginSeparable() {
  Point lower;
  Point upper;
  for (const Variable& variable : space_.variables()) {
    lower.push_back(std::max(variable.lower(), -kMaxMagnitude));
    upper.push_back(std::min(variable.upper(), kMaxMagnitude));
  }
  const Eigen::ArrayXd base = PositionOf(best_.point);
  const Eigen::ArrayXd start = coordinates_.start();
  kind_ = Kind::kSeparable;
  separable_ =
      SeparableSearch(base, PositionOf(lower).array().max(start - kSeparableReach).min(base),
                      PositionOf(upper).array().min(start + kSeparableReach).max(base));
}

void LocalSearches::Observe(Ticket ticket, const Point& point, const Outcome& outcome,
                            double global_best) {
  const int iterations = descent_.iterations();
  current().Observe(ticket, outcome);
  if (outcome.feasible()) run_best_ = std::min(run_best_, outcome.value);
  if (run_best_ < best_.value) {
    if (best_.value - run_best_ > kSameValueShare * std::abs(run_best_)) fruitless_descents_ = 0;
    best_ = {point, run_best_};
    best_is_unexplored_ = kind_ == Kind::kSeparable && separable_.confirmed();
  }
  if (descent_.iterations() == iterations) return;

  coordinates_.Recenter(descent_.position());
  reach_ = std::max(reach_, (descent_.position() - start_).norm() / std::sqrt(start_.size()));
  recent_bests_.push_back(run_best_);
  if (recent_bests_.size() <= kJudgedIterations) return;
  if ((kind_ == Kind::kRandomDescent || DescentIsStruggling()) && CannotCatchUp(global_best))
    descent_ = QuasiNewton();
  recent_bests_.pop_front();
}

bool LocalSearches::CannotCatchUp(double global_best) const {
  const double to_best = (descent_.position() - PositionOf(best_.point)).norm();
  if (run_best_ > best_.value && to_best < kSameBasin * std::sqrt(start_.size())) return true;
  return run_best_ - std::min(best_.value, global_best) >
         kCatchUpFactor * (recent_bests_.front() - run_best_);
}

void LocalSearches::Import(const Point& point, double value) {
  if (value >= best_.value) return;
  best_ = {point, value};
  best_is_unexplored_ = true;
}

void LocalSearches::Transfer(Archive& archive) {
  archive(coordinates_, random_, best_, best_is_unexplored_, kind_, descent_, separable_,
          tried_separable_, start_, run_best_, recent_bests_, reach_, final_values_,
          fruitless_descents_);
}

}  // namespace natgrad
