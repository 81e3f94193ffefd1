#include "core/local/planning/steps/slope_survey.h"

#include <algorithm>
#include <cmath>

#include "core/linear/kernels.h"
#include "core/local/planning/models/output_models.h"

namespace natgrad {
namespace {

// The stalls of two descents from which the models expected no gain (local_step.cc). These
// constants are heuristics, whose effect bench/standard_errors.py measures.
constexpr int kStallsBeforeSurvey = 6;
// A fit is surveyed anew if its sum of squares is below this share of the last one's.
constexpr double kBetterFitShare = 0.8;

// A step is this many standard errors long, so that it changes the residuals by more than their
// rounding. It is at most 2% of a range, so that they are nearly linear along it.
constexpr double kStandardErrors = 10;
constexpr double kLongestSurveyStep = 0.08;
// The step of the central differences of the model.
constexpr double kSlopeStep = 1e-4;

// The derivatives of the predicted residuals at the anchor, along the last `count` coordinates.
Eigen::MatrixXd PredictedJacobian(const GaussianProcess& residuals, int dimension, int count) {
  const auto predict = [&](const Eigen::VectorXd& offset) {
    Eigen::VectorXd predicted = residuals.Means(residuals.At(offset));
    for (int j = 0; j < predicted.size(); ++j) predicted[j] = residuals.Unwarp(j, predicted[j]);
    return predicted;
  };
  Eigen::MatrixXd jacobian(predict(Eigen::VectorXd::Zero(dimension)).size(), count);
  for (int i = 0; i < count; ++i) {
    const Eigen::VectorXd step =
        kSlopeStep * Eigen::VectorXd::Unit(dimension, dimension - count + i);
    jacobian.col(i) = (predict(step) - predict(-step)) / (2 * kSlopeStep);
  }
  return jacobian;
}

}  // namespace

std::optional<Step> SlopeSurvey::Next(const StepContext& context, const TrustRegion& region,
                                      LearnedKernels& kernels) {
  const auto& [evidence, merit, coordinates, random, noisy, final_phase] = context;
  const int dimension = coordinates.dimension();
  const int reals = dimension - coordinates.discrete_dimension();
  const double value = region.outcome().value;
  if (region.stalls() >= kStallsBeforeSurvey && value < kBetterFitShare * surveyed_value_ &&
      evidence.residual_count() > reals) {
    surveyed_value_ = value;
    steps_left_ = 2 * reals;
  }
  if (steps_left_ == 0) return std::nullopt;
  --steps_left_;

  const ChosenResults nearest =
      SelectNearest(evidence, coordinates, kernels.JointMetric(dimension), noisy);
  const OutputModels models(nearest, merit,
                            {.noisy = noisy, .result_count = evidence.result_count()}, kernels);
  const Eigen::MatrixXd jacobian = PredictedJacobian(models.objective_process(), dimension, reals);
  Eigen::MatrixXd axes = TransposedProduct(jacobian, jacobian);
  if (!models.objective().is_sum_of_squares() || !axes.allFinite()) return std::nullopt;
  const int axis = steps_left_ % reals;
  const double curvature = std::abs(DiagonalizeInPlace(axes)[axis]);
  const double variance = value / std::max(evidence.residual_count() - reals, 1);
  const double length =
      std::fmin(kStandardErrors * std::sqrt(variance / curvature), kLongestSurveyStep);

  // An eigenvector's sign is arbitrary, so its largest element tells the two sides apart.
  int largest = 0;
  axes.col(axis).cwiseAbs().maxCoeff(&largest);
  const bool forward = (steps_left_ < reals) == (axes(largest, axis) > 0);
  Eigen::VectorXd offset = Eigen::VectorXd::Zero(dimension);
  offset.tail(reals) = (forward ? length : -length) * axes.col(axis);
  if (!offset.allFinite()) return std::nullopt;
  Step step{coordinates.Moved(offset), Step::Purpose::kProbe, region.number(), region.radius()};
  if (evidence.Has(step.point)) return std::nullopt;
  return step;
}

}  // namespace natgrad
