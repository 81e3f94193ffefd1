#pragma once

#include <Eigen/Core>
#include <vector>

namespace natgrad {

// The coordinates that one solve may change. The solver sees them "scaled": in units of half the
// box's widths.
struct Subspace {
  // Returns the whole offset, with the other coordinates from `base`.
  Eigen::VectorXd Expand(const Eigen::VectorXd& scaled) const {
    Eigen::VectorXd offset = base;
    offset(free) = scaled.cwiseProduct(units);
    return offset;
  }

  // Converts a gradient by the whole offset into one by the scaled coordinates.
  Eigen::VectorXd Slopes(const Eigen::VectorXd& gradient) const {
    return gradient(free).cwiseProduct(units);
  }

  Eigen::VectorXd base;
  std::vector<int> free;
  Eigen::VectorXd units;
};

}  // namespace natgrad
