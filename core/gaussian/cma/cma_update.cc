#include "core/gaussian/cma/cma_update.h"

#include <algorithm>
#include <cmath>

namespace natgrad {
namespace {

// The share of the variance along any direction that updates may remove between two factorizations.
// Any value below 1 keeps C positive definite; the margin below 1 is a heuristic.
constexpr double kMaxLearnedPerFactorization = 0.8;

// The factor in (0, 1] on the learning rates of diagonal decoding, 1 / beta in Akimoto and Hansen.
// Stretching one coordinate rotates a narrow valley that is oblique to the axes, so the scales must
// learn more slowly as correlations grow. The paper measures correlation by a condition number,
// which needs eigenvalues. The least Cholesky pivot is free, and its third power is an empirical
// substitute.
double DiagonalRateFactor(const LazyCovariance& covariance) {
  const double share = covariance.least_pivot_share();
  return 1 / std::max(1.0, 1 / (share * share * share) - 1);
}

}  // namespace

CmaUpdate::CmaUpdate(int dimension, bool active, bool diagonal)
    : dimension_(dimension),
      active_(active),
      diagonal_(diagonal),
      step_path_(dimension),
      covariance_path_(dimension),
      diagonal_update_(dimension),
      rates_(dimension, DefaultPopulation(dimension), active) {}

void CmaUpdate::Apply(std::span<ScoredSample> ranked, Gaussian& gaussian) {
  if (rates_.weights.size() != ranked.size()) rates_ = CmaRates(dimension_, ranked.size(), active_);
  // The mean: eqs. 41 and 42.
  selection_.Weigh(rates_.weights, ranked);
  selection_.Recombine(gaussian, ranked);
  gaussian.Move(selection_.step());
  // The step size: eqs. 43 and 44.
  const auto [factor, path_too_long] = step_path_.Advance(rates_, selection_);
  gaussian.ScaleStepSize(factor);
  AdaptCovariance(ranked, path_too_long, gaussian.covariance());
  if (diagonal_) {
    gaussian.Stretch(diagonal_update_.Apply(rates_, selection_, ranked, path_too_long,
                                            gaussian.covariance().deviations(),
                                            DiagonalRateFactor(gaussian.covariance())));
  }
  RefactorIfDue(gaussian);
}

// Advances p_c (eq. 45), and then updates the covariance (eq. 47):
//
//   C <- (1 + c_1 delta - c_1 - c_mu sum w_i) C + c_1 p_c p_c' + c_mu sum w_i y_i y_i'
//
// where delta = (1 - h_sigma) c_c (2 - c_c). `stall_path` means h_sigma = 0.
void CmaUpdate::AdaptCovariance(std::span<const ScoredSample> ranked, bool stall_path,
                                LazyCovariance& covariance) {
  const double c_c = rates_.covariance_path;
  covariance_path_.Advance(c_c, stall_path ? 0 : selection_.effective_count(), selection_.step());
  const double delta = stall_path ? c_c * (2 - c_c) : 0;
  const std::span<const double> weights = selection_.shape_weights();

  covariance.Decay(
      std::max(0.0, 1 + rates_.rank_one * (delta - 1) - rates_.rank_mu * selection_.shape_total()));
  covariance.Add(rates_.rank_one, covariance_path_.sum());
  for (int i = 0; i < ranked.size(); ++i) {
    covariance.Add(rates_.rank_mu * weights[i], ranked[i].sample.step());
  }
}

// One update removes at most the share n (c_1 + c_mu) of the variance along any direction. C is
// factored again just before these shares would add up to the limit, which spreads the O(n^3) cost
// to O(n^2) for each sample. The tutorial's Appendix B.2 defers its eigendecomposition likewise.
void CmaUpdate::RefactorIfDue(Gaussian& gaussian) {
  const double learned = dimension_ * (rates_.rank_one + rates_.rank_mu);
  learned_since_refactor_ += learned;
  if (learned_since_refactor_ + learned <= kMaxLearnedPerFactorization) return;
  gaussian.Refactor();
  learned_since_refactor_ = 0;
}

void CmaUpdate::Transfer(Archive& archive) {
  archive(step_path_, covariance_path_, diagonal_update_, learned_since_refactor_);
}

}  // namespace natgrad
