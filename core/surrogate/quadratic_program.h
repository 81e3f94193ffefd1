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

// Past this many changes of the active set, the solution breaks some constraints.
inline constexpr int kMaxActiveSetChanges = 120;

// By active sets on the dual. Nothing if the Hessian is not positive definite. Constraints that
// contradict each other are met half way.
std::optional<ProgramSolution> Solve(const QuadraticProgram& program);

}  // namespace natgrad
