// Two evolution strategies for very many variables. Their memory, and their time for each sample,
// grow about linearly with the dimension.
//
// docs/internals/gaussian.md describes both.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/gaussian/strategy.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

// The algorithm "sep-cma-es" learns a scale for each variable, and no correlations. R. Ros and N.
// Hansen, "A Simple Modification in CMA-ES Achieving Linear Time and Space Complexity" (2008). The
// update and its rates are the later ones of diagonal decoding (cma/diagonal_update.h).
absl::StatusOr<std::unique_ptr<Optimizer>> MakeSepCmaEs(const Problem& problem,
                                                        OptionReader& options);

// Its Strategy alone.
StrategyFactory SeparableCmaStrategy(bool active = true);

// The algorithm "lm-ma-es" learns a few directions along which to stretch the distribution. I.
// Loshchilov, T. Glasmachers and H.-G. Beyer, "Limited-Memory Matrix Adaptation for Large Scale
// Black-box Optimization" (arXiv:1705.06693). Its learning rates are capped here, so that it also
// works with few variables or many workers.
absl::StatusOr<std::unique_ptr<Optimizer>> MakeLmMaEs(const Problem& problem,
                                                      OptionReader& options);

}  // namespace natgrad
