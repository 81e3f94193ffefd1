#include "core/gaussian/encoding/shape_estimate.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/linear/kernels.h"

namespace natgrad {
namespace {

// These constants are heuristics with no recorded tuning.

// The least data for estimating scales, and correlations. Less data would give a shape that is
// mostly sampling error, and worse than a sphere.
constexpr int kStepsForScales = 15;
constexpr int kStepsPerCoordinate = 4;
// The number of fixed-point iterations.
constexpr int kShapeRounds = 12;

// These two bound the condition number, and so what a search must unlearn if the earlier study kept
// to a line or a plane.
constexpr double kLeastRelativeScale = 1e-4;
constexpr double kCorrelationRidge = 1e-7;

// Returns the unit vectors from each result to the next best. Such differences need no estimate of
// a center, and join results of similar quality.
Eigen::MatrixXd UnitSteps(const Eigen::MatrixXd& positions) {
  Eigen::MatrixXd steps(positions.rows(), positions.cols());
  int count = 0;
  for (int i = 1; i < positions.cols(); ++i) {
    const Eigen::VectorXd step = positions.col(i) - positions.col(i - 1);
    if (const double length = step.norm(); length > 0) steps.col(count++) = step / length;
  }
  return steps.leftCols(count);
}

// Returns the relative scale of each coordinate. One that never varied gets the geometric mean of
// the others, since the study says nothing about it.
Eigen::VectorXd ScalesOf(const Eigen::MatrixXd& steps) {
  Eigen::ArrayXd scales = steps.rowwise().norm();
  const auto varied = scales > 0;
  const double middling = std::exp(varied.select(scales.log(), 0).sum() / varied.count());
  scales = varied.select(scales, middling).eval();
  return (scales / scales.maxCoeff()).max(kLeastRelativeScale);
}

// Returns the Cholesky factor of the steps' correlation matrix, or an empty matrix if it has none.
Eigen::MatrixXd CorrelationFactor(Eigen::MatrixXd steps) {
  for (auto row : steps.rowwise()) row.normalize();
  Eigen::MatrixXd factor = Eigen::MatrixXd::Zero(steps.rows(), steps.rows());
  AddOuterProducts(0, 1, steps, factor);
  factor.diagonal().setConstant(1 + kCorrelationRidge);
  if (!FactorInPlace(factor)) return {};
  return factor.triangularView<Eigen::Lower>();
}

}  // namespace

double Shape::Length(const Eigen::VectorXd& step) const {
  Eigen::VectorXd whitened = step.cwiseQuotient(scales);
  if (factor.size() > 0) SolveTriangle(factor, whitened);
  return whitened.norm();
}

// Tyler's M-estimator of scatter (Annals of Statistics, 1987): the fixed point, up to a factor, of
// C = sum d d' / (d' inverse(C) d) over the steps d. It uses only their directions, so neither the
// shrinking steps of a converging study nor a few distant results can dominate it.
Shape EstimateShape(const Eigen::MatrixXd& positions) {
  const int n = positions.rows();
  Shape shape{.scales = Eigen::VectorXd::Ones(n)};
  Eigen::MatrixXd steps = UnitSteps(positions);
  if (steps.cols() < kStepsForScales) return shape;
  const bool correlated =
      n <= kMaxCorrelatedDimension && steps.cols() + 1 >= kStepsPerCoordinate * n;
  for (int round = 0; round < kShapeRounds; ++round) {
    shape.scales = ScalesOf(steps);
    if (correlated) shape.factor = CorrelationFactor(steps);
    for (auto step : steps.colwise()) step /= shape.Length(step);
  }
  return shape;
}

}  // namespace natgrad
