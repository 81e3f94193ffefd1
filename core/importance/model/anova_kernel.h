// The covariance of a Gaussian process that learns which coordinates matter, and how much they
// interact. As a multiple of the signal variance, it is a product over the coordinates:
//
//   k(x, x') = product of (1 - share[i] + share[i] shape((x[i] - x'[i])^2 / length[i]^2))
//
// Multiplied out, it has a term for each set of coordinates, as the ANOVA decomposition has. With
// small shares the function is nearly additive, and few results determine it. With shares of 1 it
// is the usual kernel of core/model/kernel.h, in which everything interacts.
#pragma once

#include <Eigen/Core>
#include <cstdint>

#include "core/importance/model/sites.h"
#include "core/model/output_warp.h"

namespace natgrad::importance {

// The squared exponential, and the Matern kernel with nu = 3/2, which suits kinks.
enum class Smoothness : uint8_t { kSmooth, kRough };

// `steps` are squared, and in units of the length.
Eigen::ArrayXd Shape(Smoothness smoothness, const Eigen::ArrayXd& steps);

// The derivative of the shape's logarithm by the logarithm of the inverse length.
Eigen::ArrayXd RelativeShapeSlope(Smoothness smoothness, const Eigen::ArrayXd& steps);

struct AnovaKernel {
  // One coordinate's factor between each of `sites` and a site with `value` there. It is positive.
  Eigen::ArrayXd Factor(const Sites& sites, int coordinate, double value) const;

  // A row for each of `left`, and a column for each of `right`.
  Eigen::MatrixXd Between(const Sites& left, const Sites& right) const;

  Smoothness smoothness = Smoothness::kSmooth;
  SiteMetric metric;  // Its weights are the inverse squares of the lengths.
  Eigen::ArrayXd shares;
  double nugget = 0;  // The variance of a result around the function.
  OutputWarp warp;
};

}  // namespace natgrad::importance
