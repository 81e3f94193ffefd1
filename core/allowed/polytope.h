// The point nearest to the origin in a box that is cut by planes.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <utility>
#include <vector>

namespace natgrad {

struct Polytope {
  // The sum of `offset` and of each factor times its coordinate is at most 0, or equals 0.
  struct Plane {
    std::vector<std::pair<int, double>> terms = {};  // A coordinate and its factor.
    double offset = 0;
    bool equality = false;
  };

  // The bounds may be infinite.
  Eigen::VectorXd lower;
  Eigen::VectorXd upper;
  std::vector<Plane> planes = {};
};

struct PolytopePoint {
  enum class Verdict : uint8_t {
    kInside,
    kEmpty,      // A combination of the planes proves that the polytope has no point.
    kUndecided,  // The iterations ran out.
    kTooLarge,   // So many planes matter at once that the work ran out.
  };

  // It lies in the box whatever the verdict, and coordinates at a bound are exactly there.
  Eigen::VectorXd point;
  Verdict verdict = Verdict::kUndecided;
};

// Newton's method on the dual problem, which has a variable for each plane and none for the bounds.
// So the work is nearly linear in the number of coordinates. Each plane has a factor other than 0.
PolytopePoint NearestToOrigin(Polytope polytope);

}  // namespace natgrad
