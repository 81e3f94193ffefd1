// A quadratic model of an objective whose gradients are told. Its slope at the anchor is the told
// one, and its curvature comes from the changes of the gradient, by the BFGS formula.
#pragma once

#include <Eigen/Core>

namespace natgrad {

class SecantModel {
 public:
  // The matrices have a column for each result, oldest first, with the anchor last. If no step
  // shows a positive curvature, the first Hessian puts the minimum `first_step` from the anchor.
  SecantModel(const Eigen::MatrixXd& offsets, const Eigen::MatrixXd& gradients, double first_step);

  // The change of the objective from the anchor. `gradient` may be null.
  double Change(const Eigen::VectorXd& offset, Eigen::VectorXd* gradient) const;

 private:
  void Learn(const Eigen::VectorXd& step, const Eigen::VectorXd& gradient_change);

  Eigen::VectorXd gradient_;
  Eigen::MatrixXd hessian_;
};

}  // namespace natgrad
