// Evolution paths, and the step-size adaptation that uses one. Symbols are those of cma_rates.h.
#pragma once

#include <Eigen/Core>

#include "core/gaussian/cma/cma_rates.h"
#include "core/gaussian/selection.h"
#include "core/support/archive.h"

namespace natgrad {

// An exponentially fading sum of the mean's steps. It is normalized so that, under random
// selection, it tends to the distribution of a single sample's step.
class EvolutionPath {
 public:
  explicit EvolutionPath(int dimension) : sum_(Eigen::VectorXd::Zero(dimension)) {}

  // Eqs. 43 and 45: p <- (1 - c) p + sqrt(c (2 - c) mu_eff) step, where c is `rate`. With an
  // `effective_count` (mu_eff) of zero the path only fades.
  void Advance(double rate, double effective_count, const Eigen::VectorXd& step);

  const Eigen::VectorXd& sum() const { return sum_; }

  // The variance that each element would have under random selection of standard normal steps. It
  // starts at 0 and tends to 1.
  double variance() const { return variance_; }

  void Transfer(Archive& archive) { archive(sum_, variance_); }

 private:
  Eigen::VectorXd sum_;
  double variance_ = 0;
};

// Cumulative step-size adaptation: the step size grows when successive steps point the same way,
// which makes their path longer than random selection would, and shrinks when they cancel.
class StepSizePath {
 public:
  explicit StepSizePath(int dimension) : path_(dimension) {}

  struct Adaptation {
    // The factor by which to multiply the step size.
    double factor;
    // Whether h_sigma = 0: the path is so long that the step size must be far too small. The other
    // paths then stall, so that the covariance does not grow in the step size's place.
    bool path_too_long;
  };
  Adaptation Advance(const CmaRates& rates, const Selection& selection);

  void Transfer(Archive& archive) { archive(path_); }

 private:
  EvolutionPath path_;  // p_sigma
};

}  // namespace natgrad
