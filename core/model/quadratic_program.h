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

// The x >= 0 that minimizes x' hessian x / 2 - pull' x, by Lawson and Hanson's active sets.
// `hessian` is positive definite. `start` is not negative, and saves time if its zeros are right.
// The work grows as the fourth power of the size, which callers keep to about 200.
Eigen::VectorXd MinimizeNonNegative(const Eigen::MatrixXd& hessian, const Eigen::VectorXd& pull,
                                    Eigen::VectorXd start);

// By MinimizeNonNegative on the dual, whose size is the number of constraints. Nothing if the
// Hessian is not positive definite. Constraints that contradict each other are met half way.
std::optional<ProgramSolution> Solve(const QuadraticProgram& program);

}  // namespace natgrad
