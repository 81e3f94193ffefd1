#include "core/importance/model/sites.h"

namespace natgrad::importance {
namespace {

// Two options are half a range apart, which is about as far as two random values of a real.
constexpr double kSquaredOptionStep = 0.25;

}  // namespace

Eigen::ArrayXd SiteMetric::SquaredSteps(const Eigen::Ref<const Eigen::VectorXd>& values,
                                        double from, int coordinate) const {
  Eigen::ArrayXd steps = (values.array() - from).square();
  if (unordered[coordinate]) steps = steps.min(kSquaredOptionStep);
  return steps;
}

Eigen::ArrayXd SiteMetric::SquaredDistances(const Eigen::Ref<const Sites>& sites,
                                            const Eigen::RowVectorXd& from) const {
  Eigen::ArrayXd distances = Eigen::ArrayXd::Zero(sites.rows());
  for (int i = 0; i < sites.cols(); ++i) {
    if (unordered[i]) {
      distances += weights[i] * SquaredSteps(sites.col(i), from[i], i);
    } else {
      distances += weights[i] * (sites.col(i).array() - from[i]).square();
    }
  }
  return distances;
}

}  // namespace natgrad::importance
