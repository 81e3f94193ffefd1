// The algorithm "cma-es": the covariance matrix adaptation evolution strategy, with negative
// weights (active CMA), diagonal decoding (cma/diagonal_update.h) and restarts from random points
// (restart_schedule.h).
//
// It differs from Hansen's tutorial (arXiv:1604.00772) in these ways:
// - A Cholesky factor, recomputed only every few generations, replaces the eigendecomposition
//   (cma/cma_update.h).
// - Samples are drawn in orthogonal groups (normal_draws.h), and the covariance learns faster
//   (cma/cma_rates.h).
// - The stopping criteria only compare outcomes, as the update does (run/stall_detector.h). Tied
//   samples share their weights, and a generation in which all tie widens the search.
// - Propose never waits for a generation to finish. run/gaussian_run.h handles late and imported
//   results, constraints and noise.
// - encoding/encoding.h handles bounds, discrete variables and choices.
//
// Memory, and the time for each sample, grow with the square of the dimension. No dependence
// between a choice and another variable is learned.
//
// docs/reference/algorithms.md lists the options.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"
#include "core/wrappers/restarts.h"

namespace natgrad {

// A memory limit: at this dimension the covariance matrix and its factor take 256 MB.
inline constexpr int kMaxCmaDimension = 4'000;

// Makes single runs without the restarts around them, for an algorithm that wraps each run.
// `population` is the default of the option of that name.
absl::StatusOr<RunFactory> CmaEsRuns(const Problem& problem, int population, OptionReader& options);

absl::StatusOr<std::unique_ptr<Optimizer>> MakeCmaEs(const Problem& problem, OptionReader& options);

}  // namespace natgrad
