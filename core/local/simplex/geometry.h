// The geometric operations that the simplex method needs, in R^n.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "core/support/random.h"

namespace natgrad::geometry {

using Position = Eigen::VectorXd;

double Distance(const Position& from, const Position& to);

// `positions` must not be empty.
Position Centroid(std::span<const Position* const> positions);

// The point of the line that is at `from` at time 0, and at `through` at time 1.
Position Along(const Position& from, const Position& through, double time);

// Returns n points that form a simplex with `corner`. The edges from the corner are orthogonal,
// `length` long and randomly rotated.
std::vector<Position> FirstSimplex(const Position& corner, double length, Random& random);

// Returns a point at this distance in a random direction.
Position AtDistance(const Position& from, double distance, Random& random);

}  // namespace natgrad::geometry
