// Least squares on a set of monomials, the "support", that grows and shrinks. With A their columns,
// the fit keeps H = (A'A)^-1, which gives the effect of adding or removing a term without another
// fit.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "core/boolean/polynomial.h"
#include "core/boolean/regression/sign_matrix.h"
#include "core/support/paced_job.h"

namespace natgrad {

// A monomial that may be added. It is worth having if it lowers the residual sum of squares by more
// than `penalty` times the residual variance. The excess is its "net gain".
struct Contender {
  Monomial monomial;
  double penalty = 0;
};

class LeastSquares {
 public:
  // `samples` and `meter` outlive the fit. The constant is always term 0.
  LeastSquares(const SignMatrix& samples, std::vector<double> targets,
               std::span<const Monomial> support, WorkMeter& meter);

  const SignMatrix& samples() const { return samples_; }
  const std::vector<Monomial>& support() const { return support_; }
  const std::vector<double>& targets() const { return targets_; }
  const std::vector<double>& residuals() const { return residuals_; }
  double residual_squares() const { return residual_squares_; }
  double total_squares() const { return total_squares_; }
  Polynomial polynomial() const;

  void SetTargets(std::vector<double> targets);

  // Forward selection: adds the contender with the greatest net gain, until none has a positive one
  // or there are `max_terms` terms. Returns how many it added.
  int SelectForward(std::span<const Contender> contenders, int max_terms);

  // Backward elimination: removes the term with the least net gain while that is negative.
  // `penalties` has one for each term. Returns how many it removed.
  int EliminateBackward(std::span<const double> penalties);

 private:
  double Variance(double residual_squares, int terms) const;
  Eigen::MatrixXd InnerProducts(const SignMatrix& left, const SignMatrix& right) const;
  void UpdateInverse(double sign, const Eigen::MatrixXd& columns);
  void Solve();

  const SignMatrix& samples_;
  WorkMeter& meter_;
  std::vector<Monomial> support_;
  SignMatrix columns_;
  Eigen::MatrixXd inverse_;  // H
  std::vector<double> targets_;
  double total_squares_ = 0;

  Eigen::VectorXd coefficients_;
  std::vector<double> residuals_;
  double residual_squares_ = 0;
};

}  // namespace natgrad
