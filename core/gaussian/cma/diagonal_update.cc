#include "core/gaussian/cma/diagonal_update.h"

namespace natgrad {

// ln D <- ln D + pace / 2 (c_1 (p^2 - E p^2) + c_mu sum w_i (u_i^2 - 1)) in each coordinate, where
// u is y in standard deviations. The paper has z, which suits a symmetric root of C: a Cholesky
// factor would lay the blame for an oblique direction on the last coordinates.
const Eigen::VectorXd& DiagonalUpdate::Apply(const CmaRates& rates, const Selection& selection,
                                             std::span<const ScoredSample> ranked, bool hold_path,
                                             const Eigen::VectorXd& deviations, double pace) {
  factors_ = selection.step().cwiseQuotient(deviations);
  path_.Advance(rates.diagonal_path, hold_path ? 0 : selection.selected(), factors_);
  factors_.setZero();
  for (int i = 0; i < ranked.size(); ++i) {
    const double weight = selection.shape_weights()[i];
    if (weight != 0) factors_ += weight * ranked[i].sample.step().cwiseAbs2();
  }
  const auto rank_one = path_.sum().array().square() - path_.variance();
  const auto rank_mu = factors_.array() / deviations.array().square() - selection.shape_total();
  factors_ = pace / 2 * (rates.diagonal_rank_one * rank_one + rates.diagonal_rank_mu * rank_mu);
  // An injected step can lie along one coordinate, with u^2 near n.
  factors_ = factors_.array().min(1.0).exp();
  return factors_;
}

}  // namespace natgrad
