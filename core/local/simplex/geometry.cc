#include "core/local/simplex/geometry.h"

namespace natgrad::geometry {
namespace {

Eigen::VectorXd NormalVector(Eigen::Index size, Random& random) {
  Eigen::VectorXd vector(size);
  random.FillNormal(std::span<double>(vector.data(), vector.size()));
  return vector;
}

}  // namespace

double Distance(const Position& from, const Position& to) { return (to - from).norm(); }

Position Centroid(std::span<const Position* const> positions) {
  Position sum = Position::Zero(positions.front()->size());
  for (const Position* position : positions) sum += *position;
  return sum / positions.size();
}

Position Along(const Position& from, const Position& through, double time) {
  return from + time * (through - from);
}

std::vector<Position> FirstSimplex(const Position& corner, double length, Random& random) {
  std::vector<Position> points;
  while (std::ssize(points) < corner.size()) {
    Eigen::VectorXd edge = NormalVector(corner.size(), random);
    for (const Eigen::VectorXd& other : points) edge -= edge.dot(other) * other;
    points.emplace_back(edge.normalized());
  }
  for (Position& point : points) point = corner + length * point;
  return points;
}

Position AtDistance(const Position& from, double distance, Random& random) {
  return from + distance * NormalVector(from.size(), random).normalized();
}

}  // namespace natgrad::geometry
