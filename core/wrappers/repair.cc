#include "core/wrappers/repair.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <deque>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/allowed/rule_group.h"
#include "core/space/formulas/conditions.h"
#include "core/support/archive.h"
#include "core/wrappers/allowed_only.h"
#include "core/wrappers/forwarding.h"

namespace natgrad {
namespace {

// A repair is free up to this multiple of the radius of the latest points. At an optimum on a
// boundary the search then settles just outside, where the repaired objective is smooth, instead of
// on the kink at the boundary itself.
constexpr double kFreeRadii = 0.3;
// The penalty for one further radius, in spreads of the latest values.
constexpr double kPenaltyWeight = 1;
// Where all points are repaired to one corner, this share of the repairs' length is the radius, and
// this share of the value is the spread.
constexpr double kLeastRadiusShare = 0.1;
constexpr double kLeastSpreadShare = 1e-14;
// Repaired points that are so close, in the variables' scales, differ only by floating-point error.
constexpr double kSameCorner = 1e-14;
// The statistics are taken over a generation, and at least this many points.
constexpr int kLeastRepairWindow = 10;

// Squared distances over the continuous variables, and over the discrete ones. They are kept apart
// because only the first shrink without limit as a search converges.
using SplitDistance = std::array<double, 2>;

class Repair final : public ForwardingOptimizer {
 public:
  Repair(std::unique_ptr<Optimizer> inner, const Problem& problem)
      : ForwardingOptimizer(std::move(inner)),
        space_(problem.space),
        allowed_(*problem.allowed),
        noisy_(problem.noisy) {}

  std::optional<Point> Propose(Ticket ticket) override {
    std::optional<Point> proposed = inner().Propose(ticket);
    if (!proposed) return std::nullopt;
    Point point = RepeatablyNearest(allowed_, space_, *proposed);
    const std::vector<bool> inactive = space_.conditions().InactiveVariables(point);
    const SplitDistance repair = Distance(*proposed, point, inactive);
    if (IsBestButForError(point, repair, inactive)) point = best_point_;
    if (!previous_.empty()) Remember(Move{Distance(previous_, point, inactive), repair}, moves_);
    previous_ = point;
    if (point != *proposed) flights_[ticket] = {*std::move(proposed), repair};
    return point;
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    scales_.resize(std::max(scales_.size(), 1 + outcome.other_values.size()));
    const bool is_best = RanksBefore(outcome, best_);
    if (is_best) {
      best_ = outcome.ForRanking();
      best_point_ = point;
    }
    const auto flight = flights_.extract(ticket);
    if (!flight) {
      inner().Observe(ticket, point, outcome);
    } else {
      const auto& [proposed, repair] = flight.mapped();
      // The search might never draw these levels by itself.
      if (is_best && repair[1] > 0 && !noisy_) inner().Import(point, outcome);
      Outcome penalized = outcome.ValueAndConstraints();
      penalized.value = Penalized(outcome.value, repair, scales_[0]);
      for (size_t i = 0; i < outcome.other_values.size(); ++i) {
        penalized.other_values[i] = Penalized(outcome.other_values[i], repair, scales_[i + 1]);
      }
      inner().Observe(ticket, proposed, penalized);
    }
    if (outcome.failed) return;
    Remember(outcome.value, scales_[0].values);
    for (size_t i = 0; i < outcome.other_values.size(); ++i) {
      Remember(outcome.other_values[i], scales_[i + 1].values);
    }
    if (++results_ >= inner().GenerationSize()) UpdateWeights();
  }

  void Withdraw(Ticket ticket) override {
    flights_.erase(ticket);
    inner().Withdraw(ticket);
  }

  void Transfer(Archive& archive) override {
    archive(flights_, previous_, moves_, scales_, results_, radii_, best_, best_point_, inner());
  }

 private:
  struct Flight {
    void Transfer(Archive& archive) { archive(proposed, repair); }

    Point proposed;
    SplitDistance repair = {};
  };

  // From the point that was handed out before, and from the point that was proposed.
  struct Move {
    void Transfer(Archive& archive) { archive(step, repair); }

    SplitDistance step = {};
    SplitDistance repair = {};
  };

  // The latest values of one objective, and their spread.
  struct Scale {
    // The spread is that of the better half of the values, since the others may lie up a steep
    // wall.
    void UpdateSpread() {
      if (values.empty()) return;
      std::vector<double> sorted(values.begin(), values.end());
      std::ranges::sort(sorted);
      const double median = sorted[sorted.size() / 2];
      spread = std::clamp(median - sorted.front(), kLeastSpreadShare * std::abs(median), DBL_MAX);
      spread = std::max(spread, DBL_MIN);
    }

    void Transfer(Archive& archive) { archive(values, spread); }

    std::deque<double> values;
    double spread = 0;
  };

  SplitDistance Distance(const Point& from, const Point& to,
                         const std::vector<bool>& inactive) const {
    SplitDistance distance = {};
    for (const int i : space_.flat_variables()) {
      if (inactive[i]) continue;
      const double step = ScaledStep(space_.variable(i), from[i], to[i]);
      distance[space_.variable(i).discrete() ? 1 : 0] += step * step;
    }
    return distance;
  }

  // Many points are repaired to one corner of the rules, each with its own floating-point error.
  // Only if they become one point can that be answered from memory.
  bool IsBestButForError(const Point& point, const SplitDistance& repair,
                         const std::vector<bool>& inactive) const {
    if (best_point_.empty() || repair[0] == 0 || !space_.manifolds().empty()) return false;
    const SplitDistance apart = Distance(point, best_point_, inactive);
    return apart[1] == 0 &&
           apart[0] <= std::min(kSameCorner * kSameCorner, kSameCorner * repair[0]);
  }

  template <typename T>
  void Remember(T latest, std::deque<T>& window) {
    window.push_back(std::move(latest));
    while (std::ssize(window) > std::max(kLeastRepairWindow, inner().GenerationSize())) {
      window.pop_front();
    }
  }

  void UpdateWeights() {
    results_ = 0;
    for (Scale& scale : scales_) scale.UpdateSpread();
    for (size_t kind = 0; kind < radii_.size(); ++kind) {
      // Two independent points are sqrt(2) radii apart.
      double squares = 0;
      for (const Move& move : moves_) {
        squares += move.step[kind] / 2 + kLeastRadiusShare * kLeastRadiusShare * move.repair[kind];
      }
      radii_[kind] = std::sqrt(squares / std::max<size_t>(moves_.size(), 1));
    }
  }

  double Penalized(double value, const SplitDistance& repair, const Scale& scale) const {
    double penalty = 0;
    for (size_t kind = 0; kind < radii_.size(); ++kind) {
      const double beyond =
          radii_[kind] > 0 ? std::sqrt(repair[kind]) / radii_[kind] - kFreeRadii : 0;
      if (beyond > 0) penalty += kPenaltyWeight * scale.spread * beyond * beyond;
    }
    return std::min(value + penalty, DBL_MAX);
  }

  const Space space_;
  const AllowedPoints allowed_;
  const bool noisy_;

  absl::flat_hash_map<Ticket, Flight> flights_;  // The points in flight that were changed.
  Point previous_;
  std::deque<Move> moves_;
  std::vector<Scale> scales_;  // One for each objective.
  int results_ = 0;            // Since the weights were updated.
  std::array<double, 2> radii_ = {};
  Outcome best_ = Outcome::Failure();
  Point best_point_;
};

}  // namespace

std::unique_ptr<Optimizer> WithRepair(std::unique_ptr<Optimizer> inner, const Problem& problem) {
  if (!problem.allowed) return inner;
  return std::make_unique<Repair>(std::move(inner), problem);
}

}  // namespace natgrad
