// Evolution paths: fading sums of the mean's steps, which are standard normal while selection is
// random. Symbols are those of cma_rates.h.
#pragma once

#include <Eigen/Core>

#include "core/gaussian/cma/cma_rates.h"
#include "core/gaussian/selection.h"
#include "core/support/archive.h"

namespace natgrad {

class EvolutionPath {
 public:
  explicit EvolutionPath(int dimension) : sum_(Eigen::VectorXd::Zero(dimension)) {}

  // p <- (1 - c) p + sqrt(c (2 - c) mu_eff) step. With mu_eff = 0 the path only fades.
  void Advance(double rate, double selected, const Eigen::VectorXd& step);

  const Eigen::VectorXd& sum() const { return sum_; }

  // Of its elements under random selection. It starts at 0 and tends to 1.
  double variance() const { return variance_; }

  void Transfer(Archive& archive) { archive(sum_, variance_); }

 private:
  Eigen::VectorXd sum_;
  double variance_ = 0;
};

// Cumulative step-size adaptation.
class StepSizePath {
 public:
  explicit StepSizePath(int dimension) : path_(dimension) {}

  struct Verdict {
    double factor;  // On the step size.
    // 1 - h_sigma. Other paths then wait, so that a step size too small stretches no shape.
    bool too_long;
  };
  Verdict Advance(const CmaRates& rates, const Selection& selection);

  void Transfer(Archive& archive) { archive(path_); }

 private:
  EvolutionPath path_;  // p_sigma
};

}  // namespace natgrad
