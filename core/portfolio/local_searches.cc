#include "core/portfolio/local_searches.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace natgrad {
namespace {

constexpr double kLeastShare = 0.05;
constexpr double kEvenShare = 0.5;
// With few variables a descent costs far less than a run of the rival.
constexpr int kFewVariables = 5;
constexpr double kCheapDescentShare = 0.85;
// In first standard deviations.
constexpr double kFarReach = 0.4;
constexpr double kSameBasin = 0.1;
constexpr double kSeparableReach = 4;
// For each variable.
constexpr int kSlowIterations = 10;
// A descent is judged by its gain over this many iterations, times kCatchUpFactor.
constexpr int kJudgedIterations = 3;
constexpr double kCatchUpFactor = 5;
constexpr int kRememberedEnds = 31;
// After this many in a row, the share of descents falls.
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

double LocalSearches::Share(double rival) const {
  if (kind_ == Kind::kLeadingDescent && busy()) {
    if (!InDoubt()) return 1;
    return best_.value < rival ? kEvenShare : kEvenShare / 2;
  }
  if (kind_ == Kind::kNone || best_is_unexplored_ || !tried_separable_ ||
      (kind_ == Kind::kSeparable && busy()))
    return 1;
  if (!DescentsArePromising(rival)) return kLeastShare;
  const double usual = coordinates_.dimension() <= kFewVariables ? kCheapDescentShare : kEvenShare;
  const double share = best_.value <= rival ? usual : usual / 2;
  return std::max(kLeastShare,
                  share * std::min(1.0, kFruitlessDescents / (fruitless_descents_ + 1.0)));
}

bool LocalSearches::InDoubt() const {
  const int n = coordinates_.dimension();
  const bool rugged = descent_.iterations() >= 2 + n / 4 && reach_ < kFarReach;
  return rugged || descent_.iterations() > kSlowIterations * std::max(n, 5);
}

// They are if their ends differ by much more than the rival's lead: another may well beat it.
bool LocalSearches::DescentsArePromising(double rival) const {
  // A start that was chosen for its symmetry may have no slope.
  if (reach_ == 0 && ends_.empty()) return true;
  if (reach_ < kFarReach) return false;
  if (ends_.size() < 4) return true;
  std::vector<double> ends(ends_.begin(), ends_.end());
  std::ranges::sort(ends);
  const double spread = ends[(ends.size() + 2) / 4] - best_.value;
  return spread > 2 * std::max(best_.value - rival, 1e-9 * std::abs(best_.value));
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
  if (kind_ != Kind::kSeparable && run_best_ < kInfinity) ends_.push_back(run_best_);
  if (ends_.size() > kRememberedEnds) ends_.pop_front();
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
                            double rival) {
  const int iterations = descent_.iterations();
  current().Observe(ticket, outcome);
  if (outcome.feasible()) run_best_ = std::min(run_best_, outcome.value);
  if (run_best_ < best_.value) {
    if (best_.value - run_best_ > 1e-9 * std::abs(run_best_)) fruitless_descents_ = 0;
    best_ = {point, run_best_};
    best_is_unexplored_ = kind_ == Kind::kSeparable && separable_.confirmed();
  }
  if (descent_.iterations() == iterations) return;

  coordinates_.Recenter(descent_.position());
  reach_ = std::max(reach_, (descent_.position() - start_).norm() / std::sqrt(start_.size()));
  recent_bests_.push_back(run_best_);
  if (recent_bests_.size() <= kJudgedIterations) return;
  if ((kind_ == Kind::kRandomDescent || InDoubt()) && CannotCatchUp(rival))
    descent_ = QuasiNewton();
  recent_bests_.pop_front();
}

bool LocalSearches::CannotCatchUp(double rival) const {
  const double to_best = (descent_.position() - PositionOf(best_.point)).norm();
  if (run_best_ > best_.value && to_best < kSameBasin * std::sqrt(start_.size())) return true;
  return run_best_ - std::min(best_.value, rival) >
         kCatchUpFactor * (recent_bests_.front() - run_best_);
}

void LocalSearches::Import(const Point& point, double value) {
  if (value >= best_.value) return;
  best_ = {point, value};
  best_is_unexplored_ = true;
}

void LocalSearches::Transfer(Archive& archive) {
  archive(coordinates_, random_, best_, best_is_unexplored_, kind_, descent_, separable_,
          tried_separable_, start_, run_best_, recent_bests_, reach_, ends_, fruitless_descents_);
}

}  // namespace natgrad
