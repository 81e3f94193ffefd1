// Evolution strategies whose memory and time grow about linearly with the number of variables.
// docs/internals/gaussian.md describes them.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

// "sep-cma-es" (Ros and Hansen, 2008) learns a scale for each variable, and no dependence. Its
// update and learning rates are those of diagonal decoding (diagonal_update.h).
absl::StatusOr<std::unique_ptr<Optimizer>> MakeSepCmaEs(const Problem& problem,
                                                        OptionReader& options);

// "lm-ma-es" learns a few long directions. I. Loshchilov, T. Glasmachers and H.-G. Beyer,
// "Limited-Memory Matrix Adaptation for Large Scale Black-box Optimization" (arXiv:1705.06693).
// Its learning rates are capped, so that it also works with few variables or many workers.
absl::StatusOr<std::unique_ptr<Optimizer>> MakeLmMaEs(const Problem& problem,
                                                      OptionReader& options);

}  // namespace natgrad
