#include "core/model/kernel.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/linear/kernels.h"

namespace natgrad {
namespace {

// Caps r in the Matern kernel's exp(-r). Products of smaller covariances would be subnormal
// numbers, which are very slow.
constexpr double kGreatestExponent = 60;

}  // namespace

// A session stores hyperparameters with each ask, so each column of the metric is saved without the
// zeros above and below its entries.
void Hyperparameters::Transfer(Archive& archive) {
  std::vector<std::vector<double>> columns;
  for (int j = 0; j < metric.cols(); ++j) {
    int first = 0;
    while (first < j && metric(first, j) == 0) ++first;
    columns.emplace_back(metric.col(j).begin() + first, metric.col(j).begin() + j + 1);
  }
  archive(columns, trend, nugget, remote_nugget, warp, warped_units);
  if (!archive.restoring()) return;
  if (columns.size() > kMaxKernelDimension) return archive.Reject();
  metric.setZero(columns.size(), columns.size());
  for (int j = 0; j < metric.cols(); ++j) {
    if (columns[j].size() > j + 1) return archive.Reject();
    std::ranges::copy(columns[j], metric.col(j).begin() + (j + 1 - columns[j].size()));
  }
}

// Rasmussen and Williams, section 4.2.1: the rational quadratic covariance with alpha = 1, and the
// Matern covariance with nu = 5/2.
ShapeValues EvaluateShape(KernelShape shape, const Eigen::ArrayXd& squared_distances) {
  if (shape == KernelShape::kRationalQuadratic) {
    Eigen::ArrayXd values = (1 + squared_distances / 2).inverse();
    Eigen::ArrayXd slopes = -0.5 * values.square();
    return {std::move(values), std::move(slopes)};
  }
  const Eigen::ArrayXd r = (5 * squared_distances.max(0)).sqrt().min(kGreatestExponent);
  const Eigen::ArrayXd decay = (-r).exp();
  return {(1 + r + r.square() / 3) * decay, -5.0 / 6 * (1 + r) * decay};
}

ShapeMatrices EvaluateShapeOfPairs(KernelShape shape, const Eigen::MatrixXd& mapped_inputs) {
  const int count = mapped_inputs.cols();
  Eigen::MatrixXd products = TransposedProduct(mapped_inputs, mapped_inputs);
  const Eigen::ArrayXd norms = products.diagonal();

  // The lower triangle is packed column after column, so that one call evaluates all of it.
  Eigen::ArrayXd squared_distances(count * (count + 1) / 2);
  for (int j = 0, at = 0; j < count; at += count - j, ++j) {
    const int below = count - j;
    squared_distances.segment(at, below) =
        norms.tail(below) + norms[j] - 2 * products.col(j).tail(below).array();
  }
  const ShapeValues packed = EvaluateShape(shape, squared_distances.max(0));
  ShapeMatrices matrices{std::move(products), Eigen::MatrixXd::Zero(count, count)};
  for (int j = 0, at = 0; j < count; at += count - j, ++j) {
    matrices.values.col(j).tail(count - j) = packed.values.segment(at, count - j);
    matrices.slopes.col(j).tail(count - j) = packed.slopes.segment(at, count - j);
  }
  return matrices;
}

}  // namespace natgrad
