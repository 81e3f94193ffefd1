// How a particle moves through a space.
//
// A position has one number for each variable: a search coordinate for a real or an ordered one,
// and the value itself for a choice or a manifold. A velocity has the same layout, and on a
// manifold it is a tangent vector at the position.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/space/search_axes.h"
#include "core/space/space.h"
#include "core/support/random.h"

namespace natgrad {

struct Motion {
  Eigen::VectorXd position;
  Eigen::VectorXd velocity;
};

// The defaults are Clerc and Kennedy's constriction.
struct SwarmForces {
  double inertia = 0.7298;
  double own_pull = 1.496;
  double swarm_pull = 1.496;
};

class FlightSpace {
 public:
  explicit FlightSpace(const Space& space);

  // A discrete variable is in the middle of its level.
  Eigen::VectorXd PositionOf(const Point& point) const;
  Point PointAt(const Eigen::VectorXd& position) const;

  // With the velocity that would take it half of the way to `aim`.
  Motion Launch(const Eigen::VectorXd& position, const Eigen::VectorXd& aim) const;

  // One step. Each coordinate feels its own random share of each pull: with one share for all, a
  // particle would stay in the plane of its velocity and the two bests.
  void Move(const SwarmForces& forces, const Eigen::VectorXd& own_best,
            const Eigen::VectorXd& swarm_best, Random& random, Motion& motion) const;

  // Now and then changes a discrete variable, which a swarm that agrees on it would never do.
  void Mutate(Random& random, Point& point) const;

  // The greatest over all parts, each in units of its scale. Two options of a choice are 1 apart.
  double Distance(const Eigen::VectorXd& from, const Eigen::VectorXd& to) const;

 private:
  // A real or an ordered variable, whose coordinate bounces between two walls.
  struct Lane {
    int variable;
    double lower_wall;
    double upper_wall;
  };

  Space space_;
  double escape_;
  std::vector<std::pair<int, RealAxis>> reals_;
  std::vector<std::pair<int, LevelAxis>> levels_;
  std::vector<Lane> lanes_;
  std::vector<int> choices_;
};

}  // namespace natgrad
