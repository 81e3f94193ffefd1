// Chooses the monomials of a regression, by rounds of forward selection and backward elimination.
#pragma once

#include "core/boolean/regression/least_squares.h"
#include "core/boolean/regression/term_classes.h"
#include "core/support/paced_job.h"

namespace natgrad {

// A fit of this many terms holds a matrix of 50 MB.
inline constexpr int kMaxLearnedTerms = 2'500;
// The limit on spins. Every pair is a candidate, so the work grows with their square.
inline constexpr int kMaxRegressionSpins = 4'000;

struct SelectionLimits {
  int max_order = kMaxLearnedOrder;
  int max_terms = kMaxLearnedTerms;  // And never more than 0.6 for each sample.
  int max_rounds = 6;
};

// Improves the fit's support, and returns its cost: about minus twice its log posterior
// probability. Of two supports for the same targets, the one with the lower cost is the more
// probable.
double SelectSubset(LeastSquares& fit, const SelectionLimits& limits, WorkMeter& meter);

// Whether the fit reproduces the targets, with too many samples for that to be chance.
bool IsExact(const LeastSquares& fit);

}  // namespace natgrad
