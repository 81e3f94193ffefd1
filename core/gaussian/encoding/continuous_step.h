// A second step-size adaptation in a mixed space, for the continuous variables alone.
//
// A strategy adapts one step size to all coordinates. Those of settled discrete variables are
// selected at random, so they dilute the signal from the continuous ones and slow their
// convergence.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "core/gaussian/strategy.h"
#include "core/support/archive.h"

namespace natgrad {

class ContinuousStep {
 public:
  // `coordinates` are the indices of the continuous variables among the strategy's coordinates.
  explicit ContinuousStep(std::vector<int> coordinates);

  // Rescales the deviations of those coordinates. Call it after the strategy's own update with
  // `ranked`, whose outcomes must not all tie. `pace`, from 0 to 1, multiplies the logarithm of the
  // change.
  void Adapt(std::span<const ScoredSample> ranked, double pace, Strategy& strategy);

  void Reset() { path_.setZero(); }
  void Transfer(Archive& archive) { archive(path_); }

 private:
  std::vector<int> coordinates_;
  Eigen::VectorXd path_;
};

}  // namespace natgrad
