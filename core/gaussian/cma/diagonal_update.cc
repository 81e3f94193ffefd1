#include "core/gaussian/cma/diagonal_update.h"

namespace natgrad {

// The paper's update of D. In each coordinate, with the path p and u = y / deviation,
//
//   ln D <- ln D + rate_factor / 2 * (c_1 (p^2 - E[p^2]) + c_mu sum w_i (u_i^2 - 1))
//
// The paper has z in place of u, which suits a symmetric square root of C. With a Cholesky factor,
// z would attribute a step in an oblique direction to the last coordinates.
const Eigen::VectorXd& DiagonalUpdate::Apply(const CmaRates& rates, const Selection& selection,
                                             std::span<const ScoredSample> ranked, bool stall_path,
                                             const Eigen::VectorXd& deviations,
                                             double rate_factor) {
  factors_ = selection.step().cwiseQuotient(deviations);
  path_.Advance(rates.diagonal_path, stall_path ? 0 : selection.effective_count(), factors_);
  factors_.setZero();
  for (int i = 0; i < ranked.size(); ++i) {
    const double weight = selection.shape_weights()[i];
    if (weight != 0) factors_ += weight * ranked[i].sample.step().cwiseAbs2();
  }
  const auto rank_one = path_.sum().array().square() - path_.variance();
  const auto rank_mu = factors_.array() / deviations.array().square() - selection.shape_total();
  factors_ =
      rate_factor / 2 * (rates.diagonal_rank_one * rank_one + rates.diagonal_rank_mu * rank_mu);
  // An injected step can lie along one coordinate, where u^2 is then near n, so growth is capped.
  factors_ = factors_.array().min(kMaxLogGrowth).exp();
  return factors_;
}

}  // namespace natgrad
