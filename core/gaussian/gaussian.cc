#include "core/gaussian/gaussian.h"

#include "core/linear/kernels.h"

namespace natgrad {

void SummarizeShape(const Eigen::MatrixXd& factor, GaussianSummary& summary) {
  const Eigen::Map<const Eigen::VectorXd> deviations(summary.standard_deviations.data(),
                                                     factor.rows());
  const Eigen::MatrixXd unit_rows = factor.rowwise().normalized();
  const Eigen::MatrixXd correlations = Product(unit_rows, unit_rows.transpose());
  summary.correlations.assign(correlations.data(), correlations.data() + correlations.size());
  summary.axis_lengths = SingularValues(deviations.asDiagonal() * unit_rows);
}

}  // namespace natgrad
