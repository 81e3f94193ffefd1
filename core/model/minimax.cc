#include "core/model/minimax.h"

#include <limits>

namespace natgrad {

Eigen::VectorXd MinimizeGreatest(const SmoothProblem& problem, const SmoothConstraints& pieces,
                                 int count, const Eigen::VectorXd& start) {
  const int size = start.size();
  const auto with_last = [&](const Eigen::VectorXd& head, double last) -> Eigen::VectorXd {
    return (Eigen::VectorXd(size + 1) << head, last).finished();
  };
  SmoothProblem lifted = problem;
  lifted.lower = with_last(problem.lower, -std::numeric_limits<double>::infinity());
  lifted.upper = with_last(problem.upper, std::numeric_limits<double>::infinity());
  lifted.objective = [&](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
    gradient[size] = 1;
    return x[size];
  };
  // The pieces come first, since the problem's equalities must stay last.
  const int own = problem.constraint_count;
  lifted.constraint_count = count + own;
  lifted.constraints = [&](const Eigen::VectorXd& x, Eigen::MatrixXd& normals) {
    Eigen::VectorXd values(count + own);
    Eigen::MatrixXd gradients(size, count);
    values.head(count) = pieces(x.head(size), gradients).array() - x[size];
    normals.topLeftCorner(size, count) = gradients;
    normals.row(size).head(count).setConstant(-1);
    if (own > 0) {
      gradients.setZero(size, own);
      values.tail(own) = problem.constraints(x.head(size), gradients);
      normals.topRightCorner(size, own) = gradients;
    }
    return values;
  };
  Eigen::MatrixXd unused(size, count);
  return MinimizeBySlsqp(lifted, with_last(start, pieces(start, unused).maxCoeff())).head(size);
}

}  // namespace natgrad
