#include "core/model/likelihood.h"

#include <cmath>

#include "core/linear/kernels.h"

namespace natgrad {
namespace {

// Added to y'Py, so that a constant output has a finite loss. Standardized outputs are of order 1.
constexpr double kLeastMisfit = 1e-12;

// Adds the Jacobian's term, and the derivatives by the warp. `by_warped` is the derivative of the
// other terms by each warped output.
void AddWarpTerms(const OutputWarp& warp, const Eigen::MatrixXd& outputs,
                  const Eigen::MatrixXd& warped, const Eigen::MatrixXd& by_warped,
                  LikelihoodLoss& loss) {
  const double weight = (outputs.rows() - 1.0) / outputs.size();
  const Eigen::ArrayXXd t = (outputs.array() - warp.center) / warp.width;
  const Eigen::ArrayXXd stretch_squared = 1 + t.square();
  const Eigen::ArrayXXd slope = stretch_squared.rsqrt();
  loss.value += weight / 2 * stretch_squared.log().sum();
  loss.by_warp_center =
      -(by_warped.array() * slope).sum() - weight / warp.width * (t / stretch_squared).sum();
  loss.by_log_warp_width = (by_warped.array() * (warped.array() - warp.width * t * slope)).sum() -
                           weight * (t.square() / stretch_squared).sum();
}

}  // namespace

// One matrix is in turn K, its factor, its inverse, P, and the derivative by K.
std::optional<LikelihoodLoss> EvaluateLikelihoodOfCovariance(const Eigen::MatrixXd& outputs,
                                                             const OutputWarp& warp,
                                                             Eigen::MatrixXd& matrix) {
  const double freedom = outputs.rows() - 1;
  if (!FactorInPlace(matrix)) return std::nullopt;
  LikelihoodLoss loss{.value = matrix.diagonal().array().log().sum()};

  // Solving with the factor keeps more digits of y'Py than multiplying by the inverse does.
  const Eigen::MatrixXd warped = outputs.unaryExpr([&](double y) { return warp.Apply(y); });
  Eigen::MatrixXd solved(outputs.rows(), outputs.cols() + 1);
  solved << Eigen::VectorXd::Ones(outputs.rows()), warped;
  SolveFactored(matrix, solved);
  const Eigen::VectorXd solved_ones = solved.col(0);
  const double ones_product = solved_ones.sum();
  if (!(ones_product > 0) || !InvertFactored(matrix)) return std::nullopt;
  loss.value += std::log(ones_product) / 2;
  AddOuterProducts(0.5, -0.5 / ones_product, solved_ones, matrix);

  const Eigen::RowVectorXd means = solved_ones.transpose() * warped / ones_product;
  const Eigen::MatrixXd projected = solved.rightCols(outputs.cols()) - solved_ones * means;
  const Eigen::ArrayXd misfits =
      (warped.rowwise() - means).cwiseProduct(projected).colwise().sum().array().abs() +
      kLeastMisfit;
  loss.value += freedom / 2 * misfits.log().mean();
  const Eigen::ArrayXd weights = freedom / outputs.cols() / misfits;
  AddOuterProducts(1, -0.5, projected * weights.sqrt().matrix().asDiagonal(), matrix);
  AddWarpTerms(warp, outputs, warped, projected * weights.matrix().asDiagonal(), loss);

  Symmetrize(matrix);
  return loss;
}

std::optional<LikelihoodLoss> EvaluateLikelihood(const TrainingInputs& inputs,
                                                 const Eigen::MatrixXd& outputs,
                                                 const Hyperparameters& hyperparameters) {
  const auto& [metric, trend, nugget, remote_nugget, warp, unused] = hyperparameters;
  const Eigen::MatrixXd mapped = Product(metric, inputs.offsets);
  ShapeMatrices shape = EvaluateShapeOfPairs(inputs.shape, mapped);

  Eigen::MatrixXd& matrix = shape.values;
  matrix += trend * inputs.trend;
  matrix.diagonal().array() += nugget + remote_nugget * inputs.remote_weights.array();
  std::optional<LikelihoodLoss> loss = EvaluateLikelihoodOfCovariance(outputs, warp, matrix);
  if (!loss) return std::nullopt;
  loss->by_log_trend = trend * matrix.cwiseProduct(inputs.trend).sum();
  loss->by_log_nugget = nugget * matrix.trace();
  loss->by_log_remote_nugget = remote_nugget * matrix.diagonal().dot(inputs.remote_weights);

  // With S the derivative by each squared distance and L = diag(S 1) - S its Laplacian, the
  // derivative by the metric is 4 metric X L X'.
  Symmetrize(shape.slopes);
  Eigen::MatrixXd laplacian = -matrix.cwiseProduct(shape.slopes);
  laplacian.diagonal().setZero();
  laplacian.diagonal() = -laplacian.colwise().sum();
  loss->by_metric = 4 * Product(Product(mapped, laplacian), inputs.offsets.transpose());
  return loss;
}

}  // namespace natgrad
