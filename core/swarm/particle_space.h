// How a particle of the swarm (pso.h) moves through a space with any kinds of variable. With its
// position x, its velocity v, its own best point p and the swarm's best point g, one move is
//
//   v <- inertia * v + own_pull * a * Log(x, p) + swarm_pull * b * Log(x, g),   x <- Exp(x, v)
//
// where a and b are uniform in [0, 1]. For a real variable, Log is a difference and Exp a sum,
// which gives the PSO of Kennedy and Eberhart (1995). For manifolds compare Borckmans and Absil,
// "Oriented Bounding Box Computation Using Particle Swarm Optimization" (2010).
#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/space/search_axes.h"
#include "core/space/space.h"
#include "core/support/random.h"

namespace natgrad {

// A position has one number for each variable: a search coordinate for a real or an ordered
// variable, and the value itself for a choice or a manifold. A velocity has the same layout, and on
// a manifold it is a tangent vector at the position.
struct Motion {
  Eigen::VectorXd position;
  Eigen::VectorXd velocity;
};

// The defaults are the constriction coefficients of Clerc and Kennedy (2002) for phi = 4.1: the
// inertia is chi = 0.7298, and each pull is chi * phi / 2.
struct SwarmForces {
  double inertia = 0.7298;
  double own_pull = 1.496;
  double swarm_pull = 1.496;
};

// Converts between points and positions, and moves positions.
class ParticleSpace {
 public:
  explicit ParticleSpace(const Space& space);

  // A discrete variable is placed at the center of its level.
  Eigen::VectorXd PositionOf(const Point& point) const;
  Point PointAt(const Eigen::VectorXd& position) const;

  // Starts a particle at `position`, with the velocity that would take it halfway to `aim`.
  Motion Launch(const Eigen::VectorXd& position, const Eigen::VectorXd& aim) const;

  // Makes one move. Each coordinate draws its own a and b: with one pair for all coordinates, a
  // particle would stay in the span of its velocity and the directions to the two bests.
  void Move(const SwarmForces& forces, const Eigen::VectorXd& own_best,
            const Eigen::VectorXd& swarm_best, Random& random, Motion& motion) const;

  // Changes each discrete variable with the probability EscapeProbability. A swarm that agrees on a
  // value would otherwise never try another.
  void Mutate(Random& random, Point& point) const;

  // The greatest distance over all variables and manifolds, each in units of its scale. Two options
  // of a choice are 1 apart.
  double Distance(const Eigen::VectorXd& from, const Eigen::VectorXd& to) const;

 private:
  // The range of a real or an ordered variable's coordinate. A particle bounces off its ends.
  struct CoordinateRange {
    int variable;
    double lower_wall;
    double upper_wall;
  };

  Space space_;
  double escape_;  // The probability that Mutate changes a variable.
  std::vector<std::pair<int, RealAxis>> reals_;
  std::vector<std::pair<int, LevelAxis>> levels_;
  std::vector<CoordinateRange> ranges_;
  std::vector<int> choices_;
};

}  // namespace natgrad
