#include "core/gaussian/cma/cma_update.h"

#include <algorithm>
#include <cmath>

namespace natgrad {
namespace {

// Stretching a coordinate turns a narrow valley that does not follow the axes, so the scales slow
// down as the variables come to depend on each other. The paper measures that by the condition
// number of the correlations; the pivots cost nothing, and do as well with this power.
double DiagonalPace(const LazyCovariance& covariance) {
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
  selection_.Weigh(rates_.weights, ranked);
  selection_.Recombine(gaussian, ranked);
  gaussian.Move(selection_.step());
  const auto [factor, too_long] = step_path_.Advance(rates_, selection_);
  gaussian.ScaleStepSize(factor);
  AdaptCovariance(ranked, too_long, gaussian.covariance());
  if (diagonal_) {
    gaussian.Stretch(diagonal_update_.Apply(rates_, selection_, ranked, too_long,
                                            gaussian.covariance().deviations(),
                                            DiagonalPace(gaussian.covariance())));
  }
  RefactorIfDue(gaussian);
}

// C <- (1 + c_1 delta(h_sigma) - c_1 - c_mu sum w_i) C + c_1 p_c p_c' + c_mu sum w_i y_i y_i'
// with delta(h_sigma) = (1 - h_sigma) c_c (2 - c_c).
void CmaUpdate::AdaptCovariance(std::span<const ScoredSample> ranked, bool hold_path,
                                LazyCovariance& covariance) {
  const double c_c = rates_.covariance_path;
  covariance_path_.Advance(c_c, hold_path ? 0 : selection_.selected(), selection_.step());
  const double delta = hold_path ? c_c * (2 - c_c) : 0;
  const std::span<const double> weights = selection_.shape_weights();

  covariance.Decay(
      std::max(0.0, 1 + rates_.rank_one * (delta - 1) - rates_.rank_mu * selection_.shape_total()));
  covariance.Add(rates_.rank_one, covariance_path_.sum());
  for (int i = 0; i < ranked.size(); ++i) {
    covariance.Add(rates_.rank_mu * weights[i], ranked[i].sample.step());
  }
}

// A generation takes at most n (c_1 + c_mu) of the variance along any direction. Refactoring
// before that adds up to 0.8 keeps C positive definite, and costs O(n^2) for each sample.
void CmaUpdate::RefactorIfDue(Gaussian& gaussian) {
  const double learned = dimension_ * (rates_.rank_one + rates_.rank_mu);
  learned_since_refactor_ += learned;
  if (learned_since_refactor_ + learned <= 0.8) return;
  gaussian.Refactor();
  learned_since_refactor_ = 0;
}

void CmaUpdate::Transfer(Archive& archive) {
  archive(step_path_, covariance_path_, diagonal_update_, learned_since_refactor_);
}

}  // namespace natgrad
