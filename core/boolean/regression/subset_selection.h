// Chooses the monomials of a regression, by rounds of forward selection and backward elimination.
#pragma once

#include "core/boolean/regression/least_squares.h"
#include "core/boolean/regression/term_classes.h"
#include "core/support/paced_job.h"

namespace natgrad {

// A fit of this many terms holds a matrix of 50 MB.
inline constexpr int kMaxLearnedTerms = 2'500;
// All pairs are candidates.
inline constexpr int kMaxRegressionSpins = 4'000;

struct SelectionLimits {
  int max_order = kMaxLearnedOrder;
  int max_terms = kMaxLearnedTerms;  // And never more than 0.6 for each sample.
  int max_rounds = 6;
};

// Improves the fit's support, and returns its cost: the lower of two supports for the same targets
// is the more probable.
double SelectSubset(LeastSquares& fit, const SelectionLimits& limits, WorkMeter& meter);

// Whether it reproduces the targets, with too many samples for that to be chance.
bool IsExact(const LeastSquares& fit);

}  // namespace natgrad
