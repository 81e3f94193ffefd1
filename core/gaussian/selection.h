// What each sample of a ranked generation counts for, and the weighted sums of the samples.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "core/gaussian/sample.h"

namespace natgrad {

// The step size's growth after a generation that says nothing.
inline constexpr double kWidening = 1.5;

// lambda = 4 + floor(3 ln n)
int DefaultPopulation(int dimension);

class Selection {
 public:
  // `by_rank` has a weight for each sample, and its positive ones sum to 1. Ties share theirs.
  void Weigh(std::span<const double> by_rank, std::span<const ScoredSample> ranked);

  // Locates the injected samples that have weight, and sums the steps.
  template <typename Normal>
  void Recombine(const Normal& normal, std::span<ScoredSample> ranked) {
    const double max_length = MaxInjectedLength(normal.dimension());
    for (int i = 0; i < ranked.size() && mean_weights_[i] > 0; ++i) {
      if (ranked[i].injected) normal.Locate(ranked[i].sample, max_length);
    }
    SumSteps(ranked);
  }

  // Not negative; they sum to 1.
  std::span<const double> mean_weights() const { return mean_weights_; }
  // Of either sign, but never negative for an injected sample. After Recombine, a negative one is
  // scaled as if |z|^2 were n, which bounds the variance that one sample can remove.
  std::span<const double> shape_weights() const { return shape_weights_; }
  double shape_total() const { return shape_total_; }  // Before that scaling.

  double selected() const { return selected_; }                  // mu_eff = 1 / sum w_i^2
  const Eigen::VectorXd& step() const { return step_; }          // <y> = sum w_i y_i
  const Eigen::VectorXd& whitened() const { return whitened_; }  // <z> = sum w_i z_i

 private:
  void SumSteps(std::span<const ScoredSample> ranked);

  std::vector<double> mean_weights_;
  std::vector<double> shape_weights_;
  double shape_total_ = 0;
  double selected_ = 0;
  Eigen::VectorXd step_;
  Eigen::VectorXd whitened_;
};

}  // namespace natgrad
