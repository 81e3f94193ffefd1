// Local minima of small smooth functions that have derivatives, by NLopt.
#pragma once

#include <Eigen/Core>
#include <functional>

namespace natgrad {

// Returns the value at the first argument, and writes the gradient into the second.
using SmoothFunction = std::function<double(const Eigen::VectorXd&, Eigen::VectorXd&)>;

// Returns the values, and writes their gradients as columns.
using SmoothConstraints = std::function<Eigen::VectorXd(const Eigen::VectorXd&, Eigen::MatrixXd&)>;

// The solvers' first step is along the gradient, so they do best where curvatures are about 1.
struct SmoothProblem {
  SmoothFunction objective;
  Eigen::VectorXd lower;
  Eigen::VectorXd upper;
  // A constraint holds when its value is <= 0.
  int constraint_count = 0;
  SmoothConstraints constraints = {};
  // The solver stops after so many evaluations, or at a step shorter than `tolerance`.
  int max_evaluations = 0;
  double tolerance = 0;
  // So many of the last constraints are equalities, which hold when their value is 0. SLSQP needs
  // them to be linearly independent, and no more than the variables.
  int equality_count = 0;
};

// The solvers below return the best point that they evaluated, which may be the start.

// L-BFGS, for many variables and no constraints.
Eigen::VectorXd MinimizeByLbfgs(const SmoothProblem& problem, const Eigen::VectorXd& start);

// Kraft's sequential quadratic programming, SLSQP. The best point is the lowest of those that meet
// the constraints to within the tolerance or, if none does, the one that violates them least.
Eigen::VectorXd MinimizeBySlsqp(const SmoothProblem& problem, const Eigen::VectorXd& start);

// SLSQP in coordinates in which the objective's Hessian at the start is the identity. The change of
// coordinates costs an evaluation for each variable, and lets the solver follow a valley a million
// times longer than wide. The bounds should be about 2 apart.
Eigen::VectorXd MinimizeInValley(const SmoothProblem& problem, const Eigen::VectorXd& start);

}  // namespace natgrad
