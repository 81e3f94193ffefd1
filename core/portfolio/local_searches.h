// Runs the local searches of a real space one after another, and decides their share of the
// evaluations:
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

  // The share of the evaluations that the local searches should get, from 0 to 1. `global_best` is
  // the best value that the global search has found.
  double Share(double global_best) const;

  // Whether a search has begun and not ended.
  bool busy() const { return !current().finished(); }

  // Begins the next search if none is busy. Returns nothing while the search needs a result. A
  // search may begin with a point that already has a result, which WithDistinctPoints then answers.
  std::optional<Point> Propose(Ticket ticket);
  void Observe(Ticket ticket, const Point& point, const Outcome& outcome, double global_best);
  void Withdraw(Ticket ticket) { current().Withdraw(ticket); }

  // Takes a feasible result from elsewhere.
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
  bool DescentIsStruggling() const;
  bool CannotCatchUp(double global_best) const;
  bool DescentsArePromising(double global_best) const;

  const Space space_;
  SearchCoordinates coordinates_;
  Random random_;
  Found best_;
  bool best_is_unexplored_ = false;  // Whether no descent has led to best_ or begun there.

  Kind kind_ = Kind::kNone;
  QuasiNewton descent_;
  SeparableSearch separable_;
  bool tried_separable_;

  // The state of the current search.
  Eigen::VectorXd start_;
  double run_best_ = kInfinity;
  std::deque<double> recent_bests_;  // run_best_ at each of the latest iterations.

  // The farthest that any descent has come from its start, as a root mean square over the
  // coordinates. On a rugged function no descent comes far.
  double reach_ = 0;
  std::deque<double> final_values_;  // The values at which the latest descents ended.
  int fruitless_descents_ = 0;       // Random descents since the last gain.
};

}  // namespace natgrad
