// The part of the objective space that a front leaves open: the points within the reference point
// that no member covers. A new result raises the hypervolume by the part of it that it covers.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "core/pareto/dominance.h"

namespace natgrad {

// The region is kept as disjoint boxes, one for each local upper bound, after Lacour, Klamroth and
// Fonseca, "A box decomposition algorithm to compute the hypervolume indicator" (2017). The values
// should be scaled to about the unit cube.
class OpenRegion {
 public:
  // No objective is expected to fall below its floor, which may be minus infinity.
  //
  // With many objectives the boxes multiply. Once there are `max_boxes`, the remaining members are
  // ignored, so the members that matter most should come first.
  OpenRegion(std::span<const Values> members, const Values& floors, const Values& reference,
             int max_boxes);

  // The logarithm of the expected gain in hypervolume from a result whose objectives are
  // independent, with these means and positive standard deviations.
  struct LogGain {
    double value = 0;
    Eigen::VectorXd by_means;
    Eigen::VectorXd by_deviations;
  };
  LogGain ExpectedGain(const Eigen::VectorXd& means, const Eigen::VectorXd& deviations) const;

  // How many of the members were not ignored.
  int member_count() const;

 private:
  // A row for each objective. The first column is the floors, the second is the reference
  // point, and the others are the members.
  Eigen::MatrixXd levels_;
  // A column for each box, whose entries are columns of `levels_`.
  Eigen::MatrixXi lower_;
  Eigen::MatrixXi upper_;
};

}  // namespace natgrad
