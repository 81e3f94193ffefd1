// Approximate message passing (Donoho, Maleki and Montanari, "Message-Passing Algorithms for
// Compressed Sensing", 2009) under a learned sparse prior (sparse_prior.h). It weighs all
// candidates at once instead of committing to one at a time, so it finds a support from fewer
// samples than forward selection does.
#pragma once

#include <optional>
#include <vector>

#include "core/boolean/regression/least_squares.h"
#include "core/support/paced_job.h"

namespace natgrad {

// Returns the most probable terms for the fit's targets, among its own terms and their candidates,
// with the largest first. Returns nothing if there are too many candidates.
std::optional<std::vector<Monomial>> ProposeSupport(const LeastSquares& fit, int max_terms,
                                                    WorkMeter& meter);

}  // namespace natgrad
