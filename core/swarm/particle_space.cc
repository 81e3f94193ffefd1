#include "core/swarm/particle_space.h"

#include <algorithm>
#include <cmath>

#include "core/linear/kernels.h"
#include "core/manifold/manifold.h"
#include "core/space/search_coordinates.h"

namespace natgrad {
namespace {

// Replaces a missing bound, so that every position and velocity stays finite.
constexpr double kFarWall = 1e150;

// The share of its speed that a particle keeps when it bounces. It is a heuristic: with 0,
// particles would stick to a bound, and with 1 they would settle slowly on an optimum there.
constexpr double kRebound = 0.5;
// The levels of a LevelAxis lie between the coordinates -kLevelWall and kLevelWall.
constexpr double kLevelWall = 2;

Ambient PartOf(const PlacedManifold& placed, const Eigen::VectorXd& numbers) {
  return numbers.segment(placed.offset, placed.manifold->size());
}

// The new velocity along one coordinate.
double Accelerated(const SwarmForces& forces, double velocity, double to_own_best,
                   double to_swarm_best, Random& random) {
  const double own = random.Uniform() * forces.own_pull * to_own_best;
  const double swarm = random.Uniform() * forces.swarm_pull * to_swarm_best;
  return forces.inertia * velocity + own + swarm;
}

// The random factors are drawn for each direction of an orthonormal frame. If they were drawn for
// each number of the point, the search would depend on the units of an SPD matrix. The velocity is
// transported to the new position.
void MoveOnManifold(const PlacedManifold& placed, const SwarmForces& forces,
                    const Eigen::VectorXd& own_best, const Eigen::VectorXd& swarm_best,
                    Random& random, Motion& motion) {
  const Manifold& manifold = *placed.manifold;
  const Ambient here = PartOf(placed, motion.position);
  Eigen::MatrixXd tangents(manifold.size(), 3);
  tangents.col(0) = PartOf(placed, motion.velocity);
  tangents.col(1) = manifold.Log(here, PartOf(placed, own_best));
  tangents.col(2) = manifold.Log(here, PartOf(placed, swarm_best));
  const Eigen::MatrixXd frame = manifold.Frame(here);
  const Eigen::MatrixXd along = TransposedProduct(frame, manifold.Covectors(here, tangents));

  Eigen::VectorXd speeds(manifold.dimension());
  for (int i = 0; i < speeds.size(); ++i) {
    speeds[i] = Accelerated(forces, along(i, 0), along(i, 1), along(i, 2), random);
  }
  const double limit = std::min(manifold.max_step(), kFarWall);
  if (const double speed = speeds.norm(); speed > limit) speeds *= limit / speed;

  const Eigen::MatrixXd step = Product(frame, speeds);
  const Ambient there = manifold.Exp(here, step);
  motion.position.segment(placed.offset, manifold.size()) = there;
  motion.velocity.segment(placed.offset, manifold.size()) = manifold.Transport(here, there, step);
}

}  // namespace

ParticleSpace::ParticleSpace(const Space& space)
    : space_(space), escape_(EscapeProbability(space)) {
  for (const int index : space.flat_variables()) {
    const Variable& variable = space.variable(index);
    if (variable.kind() == Variable::Kind::kUnordered) {
      choices_.push_back(index);
    } else if (variable.discrete()) {
      levels_.emplace_back(index, LevelAxis(variable, escape_));
      ranges_.push_back({index, -kLevelWall, kLevelWall});
    } else {
      const RealAxis& axis = reals_.emplace_back(index, RealAxis(variable)).second;
      const auto wall = [&](double bound) {
        return std::isfinite(bound) ? axis.Coordinate(bound, 0) : std::copysign(kFarWall, bound);
      };
      ranges_.push_back({index, wall(variable.lower()), wall(variable.upper())});
    }
  }
}

Eigen::VectorXd ParticleSpace::PositionOf(const Point& point) const {
  Eigen::VectorXd position = Eigen::VectorXd::Map(point.data(), space_.size());
  for (const auto& [i, axis] : reals_) position[i] = axis.Coordinate(point[i], 0);
  for (const auto& [i, axis] : levels_) position[i] = axis.Coordinate(point[i]);
  return position;
}

Point ParticleSpace::PointAt(const Eigen::VectorXd& position) const {
  Point point(position.data(), position.data() + position.size());
  for (const auto& [i, axis] : reals_) point[i] = axis.Value(position[i]);
  for (const auto& [i, axis] : levels_) point[i] = axis.Value(position[i]);
  return point;
}

Motion ParticleSpace::Launch(const Eigen::VectorXd& position, const Eigen::VectorXd& aim) const {
  Eigen::VectorXd way = aim - position;
  for (const PlacedManifold& placed : space_.manifolds()) {
    way.segment(placed.offset, placed.manifold->size()) =
        placed.manifold->Log(PartOf(placed, position), PartOf(placed, aim));
  }
  return {.position = position, .velocity = way / 2};
}

void ParticleSpace::Move(const SwarmForces& forces, const Eigen::VectorXd& own_best,
                         const Eigen::VectorXd& swarm_best, Random& random, Motion& motion) const {
  for (const auto& [i, lower_wall, upper_wall] : ranges_) {
    double& position = motion.position[i];
    double& velocity = motion.velocity[i];
    velocity =
        Accelerated(forces, velocity, own_best[i] - position, swarm_best[i] - position, random);
    position += velocity;
    if (const double wall = std::clamp(position, lower_wall, upper_wall); wall != position) {
      position = std::clamp(wall - kRebound * (position - wall), lower_wall, upper_wall);
      velocity *= -kRebound;
    }
  }
  // A choice has no velocity. It keeps its option, or takes that of one of the two bests, with the
  // three coefficients as the odds.
  for (const int i : choices_) {
    const double draw = random.Uniform() * (forces.inertia + forces.own_pull + forces.swarm_pull);
    if (draw < forces.own_pull) {
      motion.position[i] = own_best[i];
    } else if (draw < forces.own_pull + forces.swarm_pull) {
      motion.position[i] = swarm_best[i];
    }
  }
  for (const PlacedManifold& placed : space_.manifolds()) {
    MoveOnManifold(placed, forces, own_best, swarm_best, random, motion);
  }
}

void ParticleSpace::Mutate(Random& random, Point& point) const {
  for (const auto& [i, axis] : levels_) {
    if (random.Uniform() >= escape_) continue;
    const Variable& variable = space_.variable(i);
    const int64_t level = variable.NearestLevel(point[i]) + (random.Below(2) == 0 ? -1 : 1);
    point[i] = variable.Value(std::clamp<int64_t>(level, 0, variable.levels() - 1));
  }
  for (const int i : choices_) {
    if (random.Uniform() < escape_) point[i] = space_.variable(i).Sample(random);
  }
}

double ParticleSpace::Distance(const Eigen::VectorXd& from, const Eigen::VectorXd& to) const {
  double distance = 0;
  for (const CoordinateRange& range : ranges_) {
    distance = std::max(distance, std::abs(to[range.variable] - from[range.variable]));
  }
  for (const int i : choices_) distance = std::max(distance, from[i] == to[i] ? 0.0 : 1.0);
  for (const PlacedManifold& placed : space_.manifolds()) {
    const Manifold& manifold = *placed.manifold;
    distance = std::max(
        distance, manifold.Distance(PartOf(placed, from), PartOf(placed, to)) / manifold.scale());
  }
  return distance;
}

}  // namespace natgrad
