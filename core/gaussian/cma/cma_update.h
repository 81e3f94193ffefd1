// The update rule of CMA-ES: how a ranked generation changes the mean, the step size and the
// covariance of a Gaussian on R^n.
//
// It follows Figure 6 of Hansen's tutorial (cma_rates.h), but whitens steps with the Cholesky
// factor A in place of the symmetric square root of C. Compare Krause, Arbones and Igel, "CMA-ES
// with Optimal Covariance Update and Storage Complexity" (2016).
#pragma once

#include <span>

#include "core/gaussian/cma/cma_rates.h"
#include "core/gaussian/cma/diagonal_update.h"
#include "core/gaussian/cma/paths.h"
#include "core/gaussian/gaussian.h"
#include "core/gaussian/selection.h"
#include "core/support/archive.h"

namespace natgrad {

// An update rule for ComposedStrategy. Its state is the evolution paths.
class CmaUpdate {
 public:
  CmaUpdate(int dimension, bool active, bool diagonal);

  // Performs one update. `ranked` is sorted best first and its outcomes do not all tie. Its size
  // may differ from call to call.
  void Apply(std::span<ScoredSample> ranked, Gaussian& gaussian);

  const Selection& selection() const { return selection_; }

  void Transfer(Archive& archive);

 private:
  void AdaptCovariance(std::span<const ScoredSample> ranked, bool stall_path,
                       LazyCovariance& covariance);
  void RefactorIfDue(Gaussian& gaussian);

  int dimension_;
  bool active_;
  bool diagonal_;

  StepSizePath step_path_;
  EvolutionPath covariance_path_;  // p_c
  DiagonalUpdate diagonal_update_;
  // The sum of n (c_1 + c_mu) over the updates since C was last factored.
  double learned_since_refactor_ = 0;

  // These two are derived from the current generation, and are not saved.
  CmaRates rates_;
  Selection selection_;
};

}  // namespace natgrad
