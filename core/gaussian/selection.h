// Selection and recombination, which all update rules share: the weight of each sample in a ranked
// generation, and the weighted sums of their steps. Equation numbers are those of Hansen's tutorial
// (arXiv:1604.00772).
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "core/gaussian/sample.h"

namespace natgrad {

// The factor on the step size after a generation in which all outcomes tie, so that a search can
// leave a plateau. The value is a heuristic: a greater one leaves sooner, and overshoots further.
inline constexpr double kFlatGenerationWidening = 1.5;

// One update multiplies a step size or a scale by at most exp(kMaxLogGrowth), which guards against
// injected steps. Hansen, "Injecting External Solutions Into CMA-ES" (arXiv:1110.4181), caps the
// step size in this way.
inline constexpr double kMaxLogGrowth = 1;

// Eq. 48: lambda = 4 + floor(3 ln n).
int DefaultPopulation(int dimension);

// The weights and sums of one generation. Call Weigh, then Recombine, and then read the results.
class Selection {
 public:
  // Assigns the weights. `by_rank` has one for each rank, and its positive ones sum to 1. Samples
  // that tie share the weights of their ranks equally.
  void Weigh(std::span<const double> by_rank, std::span<const ScoredSample> ranked);

  // Computes the steps of the selected injected samples under `normal`, clipped to
  // MaxInjectedLength, and then the weighted sums (eq. 41).
  template <typename Normal>
  void Recombine(const Normal& normal, std::span<ScoredSample> ranked) {
    const double max_length = MaxInjectedLength(normal.dimension());
    for (int i = 0; i < ranked.size() && mean_weights_[i] > 0; ++i) {
      if (ranked[i].injected) normal.Locate(ranked[i].sample, max_length);
    }
    SumSteps(ranked);
  }

  // The weights for the mean. None is negative, and they sum to 1.
  std::span<const double> mean_weights() const { return mean_weights_; }
  // The weights for the covariance. They may be negative, except for an injected sample. Recombine
  // multiplies a negative one by n / |z|^2 (eq. 46), which bounds the variance that one sample can
  // remove.
  std::span<const double> shape_weights() const { return shape_weights_; }
  // The sum of those weights before that multiplication.
  double shape_total() const { return shape_total_; }

  double effective_count() const { return effective_count_; }    // mu_eff = 1 / sum w_i^2
  const Eigen::VectorXd& step() const { return step_; }          // <y> = sum w_i y_i
  const Eigen::VectorXd& whitened() const { return whitened_; }  // <z> = sum w_i z_i

 private:
  void SumSteps(std::span<const ScoredSample> ranked);

  std::vector<double> mean_weights_;
  std::vector<double> shape_weights_;
  double shape_total_ = 0;
  double effective_count_ = 0;
  Eigen::VectorXd step_;
  Eigen::VectorXd whitened_;
};

}  // namespace natgrad
