// "cma-es": the covariance matrix adaptation evolution strategy, with negative weights (active
// CMA), diagonal decoding (diagonal_update.h) and restarts from random points (restart_schedule.h).
//
// It differs from Hansen's tutorial (arXiv:1604.00772) in these ways:
// - A Cholesky factor, renewed lazily, stands for the eigendecomposition (cma_update.h).
// - Samples are drawn in orthogonal groups (normal_draws.h), and the covariance learns faster
//   (cma_rates.h).
// - Outcomes are only ever compared, by the stop criteria of a run too (stall_detector.h). Ties
//   share their weights, and a generation of nothing but ties widens the search.
// - Propose never waits. Late and imported results, constraints and noise are the run's concern
//   (gaussian_run.h).
// - Bounds, discrete variables and choices are the encoding's concern (encoding.h).
//
// Caveats: memory, and time for each sample, grow with the square of the dimension. No dependence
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

// Two matrices of this size take 256 MB.
inline constexpr int kMaxCmaDimension = 4'000;

// The runs alone, for an algorithm that wraps each of them. `population` is the default of that
// option.
absl::StatusOr<RunFactory> CmaEsRuns(const Problem& problem, int population, OptionReader& options);

absl::StatusOr<std::unique_ptr<Optimizer>> MakeCmaEs(const Problem& problem, OptionReader& options);

}  // namespace natgrad
