// The local searches of a real space, one after another, and the share of evaluations they deserve:
//
//   1. A descent from the start, or from the best imported result.
//   2. A search that solves the objective if its variables do not interact, unless on a manifold.
//   3. Descents from random points, each abandoned once it cannot catch up.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <deque>
#include <optional>

#include "core/local/quasi_newton.h"
#include "core/local/separable_search.h"
#include "core/space/search_coordinates.h"
#include "core/support/random.h"

namespace natgrad {

class LocalSearches {
 public:
  // Every free variable is continuous.
  LocalSearches(const Space& space, uint64_t seed);

  // Of the evaluations, from 0 to 1. `rival` is the best value that the other search has found.
  double Share(double rival) const;

  // Whether a search has begun and not ended.
  bool busy() const { return !current().finished(); }

  // Begins the next search if none is busy. Nothing while the search needs a result.
  // A search may begin with a point that has a result, which WithDistinctPoints then answers.
  std::optional<Point> Propose(Ticket ticket);
  void Observe(Ticket ticket, const Point& point, const Outcome& outcome, double rival);
  void Withdraw(Ticket ticket) { current().Withdraw(ticket); }

  // A feasible result from elsewhere.
  void Import(const Point& point, double value);

  // Infinite before the first result.
  double best_value() const { return best_.value; }
  const Point& best_point() const { return best_.point; }

  void Transfer(Archive& archive);

 private:
  enum class Kind : uint8_t { kNone, kLeadingDescent, kSeparable, kRandomDescent };

  struct Found {
    void Transfer(Archive& archive) { archive(point, value); }

    Point point;
    double value = kInfinity;
  };

  StagedSearch& current();
  const StagedSearch& current() const;
  Eigen::VectorXd PositionOf(const Point& point) const;
  void BeginNext();
  void BeginDescent(Kind kind, Eigen::VectorXd start);
  void BeginSeparable();
  // Whether the descent has stayed near its start, as on a rugged function, or is taking long.
  bool InDoubt() const;
  bool CannotCatchUp(double rival) const;
  bool DescentsArePromising(double rival) const;

  const Space space_;
  SearchCoordinates coordinates_;
  Random random_;
  Found best_;
  bool best_is_unexplored_ = false;  // No descent has led there or begun there.

  Kind kind_ = Kind::kNone;
  QuasiNewton descent_;
  SeparableSearch separable_;
  bool tried_separable_;

  // Of the current search.
  Eigen::VectorXd start_;
  double run_best_ = kInfinity;
  std::deque<double> recent_bests_;  // At each of the latest iterations.

  // The farthest that a descent has come, in each coordinate. On a rugged function none comes far.
  double reach_ = 0;
  std::deque<double> ends_;  // The values at which the latest descents ended.
  int fruitless_descents_ = 0;
};

}  // namespace natgrad
