// Approximate message passing (Donoho, Maleki and Montanari) under a learned sparse prior. It
// weighs all candidates at once instead of committing to one at a time, so it finds a support from
// fewer samples than forward selection does.
#pragma once

#include <optional>
#include <vector>

#include "core/boolean/regression/least_squares.h"
#include "core/support/paced_job.h"

namespace natgrad {

// The most probable terms for the fit's targets, among its own and their candidates, likeliest
// first. Nothing if the candidates are too many for it.
std::optional<std::vector<Monomial>> ProposeSupport(const LeastSquares& fit, int max_terms,
                                                    WorkMeter& meter);

}  // namespace natgrad
