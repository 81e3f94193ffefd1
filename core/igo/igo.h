// The algorithm "igo", with restarts. Y. Ollivier, L. Arnold, A. Auger and N. Hansen,
// "Information-Geometric Optimization Algorithms: A Unifying Picture via Invariance Principles"
// (JMLR, 2017).
//
// After each batch of results, the parameters of the distribution p move by
//
//   learning_rate * sum_i w_i * (natural gradient of ln p at x_i)
//
// where w_i depends only on the rank of x_i (quantile_weights.h). Particular weights and rates make
// this PBIL, the compact GA, UMDA or the cross-entropy method, which the option "preset" selects.
// Late and imported results count like any other.
//
// The distribution is categorical (categorical_family.h), unless a variable is continuous or has
// many levels. It is then normal (gaussian_igo.h).
//
// docs/reference/algorithms.md lists the options.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/igo/family.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

absl::StatusOr<std::unique_ptr<Optimizer>> MakeIgo(const Problem& problem, OptionReader& options);

// These two are for an algorithm that makes its own runs on a space of two-valued variables, with
// the preset "linear". The first reads the option "population".
int ReadLinearIgoPopulation(const Space& space, OptionReader& options);
std::unique_ptr<Optimizer> MakeLinearIgoRun(std::unique_ptr<IgoFamily> family, const Space& space,
                                            int population, uint64_t seed);

}  // namespace natgrad
