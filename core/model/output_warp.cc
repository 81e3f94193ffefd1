#include "core/model/output_warp.h"

#include <algorithm>
#include <cfloat>

namespace natgrad {
namespace {

// Standardized outputs are clamped to this, so that an outlier cannot overflow a sum of squares.
constexpr double kGreatestStandardized = 1e12;

double Quantile(Eigen::VectorXd numbers, double share) {
  const auto at = numbers.begin() + std::lround(share * (numbers.size() - 1));
  std::nth_element(numbers.begin(), at, numbers.end());
  return *at;
}

}  // namespace

OutputUnits::OutputUnits(const Eigen::Ref<const Eigen::VectorXd>& outputs)
    : median_(Quantile(outputs, 0.5)) {
  const Eigen::VectorXd distances = (outputs.array() - median_).abs().min(DBL_MAX);
  spread_ = Quantile(distances, 0.75);
  if (spread_ == 0) spread_ = distances.maxCoeff();
  if (spread_ == 0) spread_ = std::max(std::abs(median_), DBL_MIN);
}

double OutputUnits::Apply(double output) const {
  const double difference = std::clamp(output - median_, -DBL_MAX, DBL_MAX);
  return std::clamp(difference / spread_, -kGreatestStandardized, kGreatestStandardized);
}

}  // namespace natgrad
