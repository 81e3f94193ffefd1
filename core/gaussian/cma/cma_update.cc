#include "core/gaussian/cma/cma_update.h"

#include <algorithm>
#include <cmath>

namespace natgrad {
namespace {

// The step size's growth after a generation that says nothing.
constexpr double kWidening = 1.5;

}  // namespace

CmaUpdate::CmaUpdate(int dimension, bool active)
    : dimension_(dimension),
      active_(active),
      step_path_(Eigen::VectorXd::Zero(dimension)),
      covariance_path_(Eigen::VectorXd::Zero(dimension)),
      rates_(dimension, DefaultPopulation(dimension), active) {}

void CmaUpdate::Apply(std::span<ScoredSample> ranked, Gaussian& gaussian) {
  if (IsFlat(ranked)) return gaussian.ScaleStepSize(kWidening);

  if (rates_.weights.size() != ranked.size()) rates_ = CmaRates(dimension_, ranked.size(), active_);
  ShareWeightsAmongTies(ranked);
  for (int i = 0; i < ranked.size() && mean_weights_[i] > 0; ++i) {
    if (ranked[i].injected) gaussian.Locate(ranked[i].sample, MaxInjectedLength(dimension_));
  }
  Recombine(ranked);
  gaussian.Move(mean_step_);
  const bool path_advanced = AdvancePaths();
  AdaptCovariance(ranked, path_advanced, gaussian.covariance());
  gaussian.ScaleStepSize(StepSizeFactor());
  RefactorIfDue(gaussian);
}

void CmaUpdate::ShareWeightsAmongTies(std::span<const ScoredSample> ranked) {
  mean_weights_.clear();
  covariance_weights_.clear();
  for (int first = 0, end = 0; first < ranked.size(); first = end) {
    double positive = 0;
    double total = 0;
    do {
      positive += std::max(rates_.weights[end], 0.0);
      total += rates_.weights[end];
      ++end;
    } while (end < ranked.size() && !RanksBefore(ranked[first].outcome, ranked[end].outcome));
    for (int i = first; i < end; ++i) {
      mean_weights_.push_back(positive / (end - first));
      // A bad injected point says nothing against its direction: it was not drawn along it.
      covariance_weights_.push_back(ranked[i].injected && total < 0 ? 0 : total / (end - first));
    }
  }
}

// <y> = sum w_i y_i,   <z> = sum w_i z_i,   mu_eff = 1 / sum w_i^2
void CmaUpdate::Recombine(std::span<const ScoredSample> ranked) {
  mean_step_.setZero(dimension_);
  mean_whitened_.setZero(dimension_);
  double squares = 0;
  for (int i = 0; i < ranked.size() && mean_weights_[i] > 0; ++i) {
    mean_step_ += mean_weights_[i] * ranked[i].sample.step();
    mean_whitened_ += mean_weights_[i] * ranked[i].sample.whitened();
    squares += mean_weights_[i] * mean_weights_[i];
  }
  selected_ = 1 / squares;
}

// p_sigma <- (1 - c_sigma) p_sigma + sqrt(c_sigma (2 - c_sigma) mu_eff) <z>
// p_c     <- (1 - c_c) p_c + h_sigma sqrt(c_c (2 - c_c) mu_eff) <y>
// h_sigma is 0 while p_sigma is long, so that C does not stretch when the step size is too small.
bool CmaUpdate::AdvancePaths() {
  const double c_sigma = rates_.step_path;
  step_path_ =
      (1 - c_sigma) * step_path_ + std::sqrt(c_sigma * (2 - c_sigma) * selected_) * mean_whitened_;
  step_path_variance_ += c_sigma * (2 - c_sigma) * (1 - step_path_variance_);

  const bool advance = std::sqrt(step_path_.squaredNorm() / step_path_variance_) <
                       (1.4 + 2.0 / (dimension_ + 1)) * rates_.expected_length;
  const double c_c = rates_.covariance_path;
  covariance_path_ *= 1 - c_c;
  if (advance) covariance_path_ += std::sqrt(c_c * (2 - c_c) * selected_) * mean_step_;
  return advance;
}

// C <- (1 + c_1 delta(h_sigma) - c_1 - c_mu sum w_i) C + c_1 p_c p_c' + c_mu sum w°_i y_i y_i'
// with delta(h_sigma) = (1 - h_sigma) c_c (2 - c_c), and w°_i = w_i n / |z_i|^2 where w_i < 0.
void CmaUpdate::AdaptCovariance(std::span<const ScoredSample> ranked, bool path_advanced,
                                LazyCovariance& covariance) const {
  const double c_c = rates_.covariance_path;
  const double delta = path_advanced ? 0 : c_c * (2 - c_c);
  double weight_sum = 0;
  for (const double weight : covariance_weights_) weight_sum += weight;

  covariance.Decay(std::max(0.0, 1 + rates_.rank_one * (delta - 1) - rates_.rank_mu * weight_sum));
  covariance.Add(rates_.rank_one, covariance_path_);
  for (int i = 0; i < ranked.size(); ++i) {
    const Sample& sample = ranked[i].sample;
    double weight = covariance_weights_[i];
    if (weight < 0) weight *= dimension_ / (sample.whitened().squaredNorm() + 1e-300);
    covariance.Add(rates_.rank_mu * weight, sample.step());
  }
}

// exp(c_sigma / d_sigma (|p_sigma| / E|N(0, I)| - 1)), and at most e against injected steps.
double CmaUpdate::StepSizeFactor() const {
  const double excess = step_path_.norm() / rates_.expected_length - 1;
  return std::exp(std::min(1.0, rates_.step_path / rates_.step_damping * excess));
}

// A generation takes at most n (c_1 + c_mu) of the variance along any direction. Refactoring
// before that adds up to a half keeps C positive definite, and costs O(n^2) for each sample.
void CmaUpdate::RefactorIfDue(Gaussian& gaussian) {
  const double learned = dimension_ * (rates_.rank_one + rates_.rank_mu);
  learned_since_refactor_ += learned;
  if (learned_since_refactor_ + learned <= 0.5) return;
  gaussian.Refactor();
  learned_since_refactor_ = 0;
}

void CmaUpdate::Transfer(Archive& archive) {
  archive(step_path_, step_path_variance_, covariance_path_, learned_since_refactor_);
}

}  // namespace natgrad
