// The covariance of a Gaussian process, as a multiple of its signal variance. For inputs x and x':
//
//   k(x, x') = shape(|metric (x - x')|^2) + trend x.x' / spread^2
//
// The metric is a whole triangular matrix, not only a length for each coordinate, so the kernel can
// lie along a slanted valley. The trend lets n + 1 results give a linear model. A result also has
// a variance of its own:
//
//   nugget + remote_nugget (distance from the anchor / its root mean square)^4
//
// The first term is the roughness of the output. The second lets a local model fit its remote
// results loosely, where the output may behave otherwise than near the anchor.
#pragma once

#include <Eigen/Core>
#include <cstdint>

#include "core/model/output_warp.h"
#include "core/support/archive.h"

namespace natgrad {

// With more coordinates, the few hundred results that a fit can afford say too little.
inline constexpr int kMaxKernelDimension = 64;

// The first is infinitely smooth, so it converges fast on a local optimum. Unlike the squared
// exponential it mixes many lengths, and is less often sure of a wrong prediction.
enum class KernelShape : uint8_t { kRationalQuadratic, kMatern52 };

// All that is learned about one output, or about a group of outputs that share a kernel.
struct Hyperparameters {
  void Transfer(Archive& archive);

  Eigen::MatrixXd metric;  // Upper triangular. Empty before the first fit.
  double trend = 0;
  double nugget = 0;
  double remote_nugget = 0;
  OutputWarp warp;
  OutputUnits warped_units;  // Of the first output, when `warp` was learned.
};

// A kernel's shape, and its derivative by the squared distance.
struct ShapeValues {
  Eigen::ArrayXd values;
  Eigen::ArrayXd slopes;
};

ShapeValues EvaluateShape(KernelShape shape, const Eigen::ArrayXd& squared_distances);

// The same for each pair of columns. Only the lower triangles are filled.
struct ShapeMatrices {
  Eigen::MatrixXd values;
  Eigen::MatrixXd slopes;
};

ShapeMatrices EvaluateShapeOfPairs(KernelShape shape, const Eigen::MatrixXd& mapped_inputs);

}  // namespace natgrad
