// How CMA-ES adapts a Gaussian on R^n to a generation of results. It knows nothing of spaces,
// bounds or tickets. Symbols are those of Hansen's tutorial (see cma_rates.h), with the Cholesky
// factor A in place of the symmetric root of C.
#pragma once

#include <span>

#include "core/gaussian/cma/cma_rates.h"
#include "core/gaussian/cma/diagonal_update.h"
#include "core/gaussian/cma/paths.h"
#include "core/gaussian/gaussian.h"
#include "core/gaussian/selection.h"
#include "core/support/archive.h"

namespace natgrad {

class CmaUpdate {
 public:
  CmaUpdate(int dimension, bool active, bool diagonal);

  // `ranked` is not flat, and its size may differ from call to call.
  void Apply(std::span<ScoredSample> ranked, Gaussian& gaussian);

  const Selection& selection() const { return selection_; }

  void Transfer(Archive& archive);

 private:
  void AdaptCovariance(std::span<const ScoredSample> ranked, bool hold_path,
                       LazyCovariance& covariance);
  void RefactorIfDue(Gaussian& gaussian);

  int dimension_;
  bool active_;
  bool diagonal_;

  StepSizePath step_path_;
  EvolutionPath covariance_path_;  // p_c
  DiagonalUpdate diagonal_update_;
  double learned_since_refactor_ = 0;

  // Of the generation being applied.
  CmaRates rates_;
  Selection selection_;
};

}  // namespace natgrad
