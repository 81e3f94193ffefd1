// The covariance of a Gaussian process, as a multiple of its signal variance. For inputs x and x':
//
//   k(x, x') = shape(|metric (x - x')|^2) + trend x.x' / spread^2
//
// The metric is a full triangular matrix, not only a length scale for each coordinate, so the
// kernel can follow a valley that runs across the axes. The trend term lets n + 1 results give a
// linear model. Each result also has a noise variance of its own:
//
//   nugget + remote_nugget (distance from the anchor / its root mean square)^4
//
// The first term models the roughness of the output. The second lets a local model fit its remote
// results loosely, since the output may behave differently far from the anchor. The anchor is the
// origin of the inputs (model_coordinates.h).
#pragma once

#include <Eigen/Core>
#include <cstdint>

#include "core/model/output_warp.h"
#include "core/support/archive.h"

namespace natgrad {

// The most coordinates that a kernel may have. The few hundred results that a fit can afford are
// too few to learn more.
inline constexpr int kMaxKernelDimension = 64;

// The rational quadratic kernel is infinitely smooth, so a search on it converges fast to a local
// optimum. Unlike the squared exponential it mixes many length scales, and is less often sure of a
// wrong prediction. The Matern 5/2 kernel is only twice differentiable, and serves the models of
// the whole space.
enum class KernelShape : uint8_t { kRationalQuadratic, kMatern52 };

// All that is learned about one output, or about a group of outputs that share a kernel.
struct Hyperparameters {
  void Transfer(Archive& archive);

  Eigen::MatrixXd metric;  // Upper triangular. Empty before the first fit.
  double trend = 0;
  double nugget = 0;
  double remote_nugget = 0;
  OutputWarp warp;
  OutputUnits warped_units;  // The first output's units at the time when `warp` was learned.
};

// A kernel's shape, and its derivative by the squared distance.
struct ShapeValues {
  Eigen::ArrayXd values;
  Eigen::ArrayXd slopes;
};

ShapeValues EvaluateShape(KernelShape shape, const Eigen::ArrayXd& squared_distances);

// EvaluateShape for each pair of columns of the inputs. Only the lower triangles are filled.
struct ShapeMatrices {
  Eigen::MatrixXd values;
  Eigen::MatrixXd slopes;
};

ShapeMatrices EvaluateShapeOfPairs(KernelShape shape, const Eigen::MatrixXd& mapped_inputs);

}  // namespace natgrad
