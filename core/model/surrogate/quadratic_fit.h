// Weighted least squares of several outputs on the same rows, by the richest polynomial that the
// rows can support: linear, then with squares, then with all products, as in Hansen's lq-CMA-ES.
//
// It works in whitened coordinates u, in which the rows spread by 1 in every direction. That keeps
// the normal equations accurate in a narrow valley. An offset is x = basis * u.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <optional>

#include "core/support/archive.h"

namespace natgrad {

// With more coordinates than this, products are left out. A full quadratic in 44 has 1,035 terms,
// and the cost of a fit grows with the cube of that number.
inline constexpr int kMaxFullQuadratic = 44;

class QuadraticFit {
 public:
  // The number of terms of the richest polynomial.
  static int MaxTerms(int dimension);

  // `offsets` and `outputs` have a row for each weight. Returns nothing if the rows are too few.
  static std::optional<QuadraticFit> Create(const Eigen::MatrixXd& offsets,
                                            const Eigen::MatrixXd& outputs,
                                            const Eigen::VectorXd& weights);

  bool curved() const { return form_ != Form::kLinear; }
  int terms() const { return coefficients_.rows(); }
  int outputs() const { return coefficients_.cols(); }

  // The basis is lower triangular, except for the rows of coordinates that the others determine.
  const Eigen::MatrixXd& basis() const { return basis_; }
  Eigen::VectorXd Whiten(const Eigen::VectorXd& offset) const { return whitening_ * offset; }

  // These three are in whitened coordinates. Each output's gradient is a column.
  Eigen::VectorXd Values(const Eigen::VectorXd& u) const;
  Eigen::MatrixXd Gradients(const Eigen::VectorXd& u) const;
  Eigen::MatrixXd HessianOfSum(const Eigen::VectorXd& output_weights) const;

  void Transfer(Archive& archive) { archive(form_, basis_, whitening_, coefficients_); }

 private:
  enum class Form : uint8_t { kLinear, kSquares, kProducts };

  static int TermCount(Form form, int rank);
  int rank() const { return basis_.cols(); }

  // Calls visit(term, i, j) for each term u_i u_j.
  template <typename Visit>
  void ForEachProduct(Visit visit) const;

  void FindBasis(Eigen::MatrixXd weighted_offsets, bool rotate);
  void FillTerms(const Eigen::VectorXd& u, Eigen::Ref<Eigen::VectorXd> terms) const;

  Form form_ = Form::kLinear;
  Eigen::MatrixXd basis_;
  Eigen::MatrixXd whitening_;
  Eigen::MatrixXd coefficients_;  // For 1, each u_i, and the products; a column for each output.
};

}  // namespace natgrad
