// All that the simplex method knows of the space in which it moves, which here is R^n.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "core/support/random.h"

namespace natgrad::geometry {

using Position = Eigen::VectorXd;

double Distance(const Position& from, const Position& to);

// Of one position or more.
Position Centroid(std::span<const Position* const> positions);

// The point of the line that is at `from` at time 0, and at `through` at time 1.
Position Along(const Position& from, const Position& through, double time);

// With `corner`, these n points are a simplex whose edges from there are orthogonal, `length` long
// and randomly turned.
std::vector<Position> FirstSimplex(const Position& corner, double length, Random& random);

// In a random direction.
Position AtDistance(const Position& from, double distance, Random& random);

}  // namespace natgrad::geometry
