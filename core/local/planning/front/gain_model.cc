#include "core/local/planning/front/gain_model.h"

#include <cmath>
#include <vector>

namespace natgrad {
namespace {

// The least standard deviation, as a share of the front's span. It rounds off the kinks that the
// gain has behind each member, where the solver would stall.
constexpr double kLeastDeviation = 1e-5;

}  // namespace

// The warp makes a prediction skewed. Only its low side can gain anything, so the normal
// distribution is matched there: at the median, and one standard deviation below it.
GainModel::Prediction GainModel::Predict(int objective, const Eigen::VectorXd& offset,
                                         double optimism, bool with_gradients) const {
  const GaussianProcess& process = *processes_[objective];
  const GaussianProcess::Site site = process.At(offset);
  Eigen::VectorXd share_gradient;
  const double root =
      std::sqrt(process.VarianceShare(site, with_gradients ? &share_gradient : nullptr));
  const double signal = optimism * process.signal(0);
  const double warped_median = process.Means(site)[0];
  const double warped_low = warped_median - signal * root;

  const double median = front_.Scaled(objective, process.Unwarp(0, warped_median));
  const double drop = median - front_.Scaled(objective, process.Unwarp(0, warped_low));
  Prediction prediction{.mean = median, .deviation = std::hypot(drop, kLeastDeviation)};
  if (!with_gradients) return prediction;

  const auto slope_at = [&](double warped) {
    return process.UnwarpSlope(0, warped) * front_.ScaleOf(objective);
  };
  const Eigen::VectorXd warped_gradient = process.MeanGradient(site, Eigen::VectorXd::Ones(1));
  const Eigen::VectorXd low_gradient =
      slope_at(warped_low) * (warped_gradient - signal / (2 * root) * share_gradient);
  prediction.mean_gradient = slope_at(warped_median) * warped_gradient;
  prediction.deviation_gradient =
      drop / prediction.deviation * (prediction.mean_gradient - low_gradient);
  return prediction;
}

double GainModel::Score(const Eigen::VectorXd& offset, double optimism,
                        Eigen::VectorXd* gradient) const {
  const int count = processes_.size();
  std::vector<Prediction> predictions(count);
  Eigen::VectorXd means(count);
  Eigen::VectorXd deviations(count);
  for (int j = 0; j < count; ++j) {
    predictions[j] = Predict(j, offset, optimism, gradient != nullptr);
    means[j] = predictions[j].mean;
    deviations[j] = predictions[j].deviation;
  }
  const OpenRegion::LogGain gain = region_.ExpectedGain(means, deviations);
  if (gradient != nullptr) {
    gradient->setZero(offset.size());
    for (int j = 0; j < count; ++j) {
      *gradient -= gain.by_means[j] * predictions[j].mean_gradient +
                   gain.by_deviations[j] * predictions[j].deviation_gradient;
    }
  }
  return -gain.value;
}

}  // namespace natgrad
