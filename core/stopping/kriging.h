// Predicts a number from a few examples by ordinary kriging with a power variogram: the variance of
// the difference of two targets grows as a power of the distance between their features. That model
// has no length scale, so it serves examples that differ in the first digit and in the fifth alike.
#pragma once

#include <Eigen/Core>
#include <optional>

namespace natgrad::stopping {

// Student's t distribution.
struct Belief {
  double ChanceBelow(double bound) const;
  // The median, given that the number is above `bound`.
  double MedianAbove(double bound) const;

  double center = 0;
  double scale = 0;
  int freedom = 0;
};

struct Examples {
  // Each has a column for each example, and a last one for the case to predict. A target is its
  // baseline, plus a fitted multiple of each trend, plus what the features explain.
  Eigen::MatrixXd features;
  Eigen::RowVectorXd baselines;
  Eigen::MatrixXd trends;

  Eigen::RowVectorXd targets;  // Of the examples alone.
};

struct Prediction {
  Belief belief;
  // The logarithm of how much likelier the model makes the examples' targets than if they were
  // independent draws from one normal distribution.
  double log_evidence = 0;
};

// Nothing if there are too few examples, or if their features or targets do not vary.
std::optional<Prediction> Krige(const Examples& examples);

}  // namespace natgrad::stopping
