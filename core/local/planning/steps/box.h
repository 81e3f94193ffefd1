// The part of the space in which a step may land, as bounds on the offset from an anchor.
#pragma once

#include <Eigen/Core>

#include "core/local/planning/steps/step_space.h"
#include "core/support/random.h"

namespace natgrad {

struct Box {
  // The box around the anchor, cut off at the bounds of the space. An ordered variable can always
  // reach the levels next to the anchor's, and one that is inactive there a good part of its range.
  static Box Around(const StepSpace& coordinates, const Eigen::VectorXd& half_widths);
  static Box Around(const StepSpace& coordinates, double half_width);

  // Keeps the discrete variables as they are in the anchor.
  void FreezeLevels(const StepSpace& coordinates);

  // Draws a point that is uniform in the ordered and continuous variables. Choices keep the
  // anchor's options, except as `choice_changes` says. The point is allowed, for which it may have
  // to leave the box.
  Point Sample(const StepSpace& coordinates, Random& random) const;

  Eigen::VectorXd lower;
  Eigen::VectorXd upper;
  double choice_changes = 1;  // How many choices a sample draws anew, on average.
};

}  // namespace natgrad
