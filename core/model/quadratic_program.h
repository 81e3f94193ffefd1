// Small dense convex quadratic programs.
#pragma once

#include <Eigen/Core>
#include <optional>

namespace natgrad {

// Minimize x' hessian x / 2 + gradient' x, subject to normals' x <= limits.
struct QuadraticProgram {
  Eigen::MatrixXd hessian;
  Eigen::VectorXd gradient;
  Eigen::MatrixXd normals;  // A column for each constraint.
  Eigen::VectorXd limits;
};

struct ProgramSolution {
  Eigen::VectorXd point;
  Eigen::VectorXd multipliers;
};

// Returns the x >= 0 that minimizes x' hessian x / 2 - pull' x, by the active-set method NNLS of
// Lawson and Hanson, "Solving Least Squares Problems" (1974). `hessian` is positive definite.
// `start` is not negative, and saves time if its zeros are the solution's. The work grows as the
// fourth power of the size, which callers keep to about 200.
Eigen::VectorXd MinimizeNonNegative(const Eigen::MatrixXd& hessian, const Eigen::VectorXd& pull,
                                    Eigen::VectorXd start);

// Solves the dual problem, which has a variable for each constraint, by MinimizeNonNegative.
// Returns nothing if the Hessian is not positive definite. Constraints that contradict each other
// are met halfway.
std::optional<ProgramSolution> Solve(const QuadraticProgram& program);

}  // namespace natgrad
