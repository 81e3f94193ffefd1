// How CMA-ES adapts a Gaussian on R^n to a generation of results. It knows nothing of spaces,
// bounds or tickets. Symbols are those of Hansen's tutorial (see cma_rates.h), with the Cholesky
// factor A in place of the symmetric root of C.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "core/archive.h"
#include "core/gaussian/cma/cma_rates.h"
#include "core/gaussian/gaussian.h"

namespace natgrad {

class CmaUpdate {
 public:
  CmaUpdate(int dimension, bool active);

  // `ranked` has two samples or more, and their number may differ from call to call.
  void Apply(std::span<ScoredSample> ranked, Gaussian& gaussian);

  // What the samples of the last generation that was not flat counted for in the mean.
  std::span<const double> mean_weights() const { return mean_weights_; }

  void Transfer(Archive& archive);

 private:
  void ShareWeightsAmongTies(std::span<const ScoredSample> ranked);
  void Recombine(std::span<const ScoredSample> ranked);
  // Returns h_sigma.
  bool AdvancePaths();
  void AdaptCovariance(std::span<const ScoredSample> ranked, bool path_advanced,
                       LazyCovariance& covariance) const;
  double StepSizeFactor() const;
  void RefactorIfDue(Gaussian& gaussian);

  int dimension_;
  bool active_;

  Eigen::VectorXd step_path_;        // p_sigma
  double step_path_variance_ = 0;    // Of its elements under random selection; tends to 1.
  Eigen::VectorXd covariance_path_;  // p_c
  double learned_since_refactor_ = 0;

  // Of the generation being applied.
  CmaRates rates_;
  std::vector<double> mean_weights_;        // Not negative; they sum to 1.
  std::vector<double> covariance_weights_;  // Of either sign.
  double selected_ = 0;                     // mu_eff of mean_weights_
  Eigen::VectorXd mean_step_;               // <y>
  Eigen::VectorXd mean_whitened_;           // <z>
};

}  // namespace natgrad
