#pragma once

#include "core/model/smooth_solver.h"

namespace natgrad {

// Minimizes the greatest of `count` smooth functions, which `pieces` gives in the form of
// constraints, under the problem's bounds and constraints. The problem's objective is not used.
//
// The greatest has kinks, at which SLSQP would stall. So it solves the equivalent smooth problem
// with one more variable t: minimize t, subject to each piece being at most t.
Eigen::VectorXd MinimizeGreatest(const SmoothProblem& problem, const SmoothConstraints& pieces,
                                 int count, const Eigen::VectorXd& start);

}  // namespace natgrad
