#include "core/model/surrogate/quadratic_fit.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/linear/kernels.h"
#include "core/space/variable.h"

namespace natgrad {
namespace {

// A form of polynomial is used once there are this many rows for each term, as in lq-CMA-ES.
constexpr double kLeastRowsPerTerm = 1.1;
// A coordinate counts as determined by the others if they leave less than this share of its spread,
// which is near rounding error.
constexpr double kDependence = 1e-12;
// A relative ridge near rounding error. It keeps the normal equations solvable when terms depend on
// each other, as a bit and its square do.
constexpr double kRidge = 1e-13;

// Solves the normal equations with one step of iterative refinement, which restores the digits that
// they lose.
std::optional<Eigen::MatrixXd> LeastSquaresSolution(const Eigen::MatrixXd& terms_by_row,
                                                    const Eigen::MatrixXd& outputs) {
  const int count = terms_by_row.rows();
  Eigen::MatrixXd factor = Eigen::MatrixXd::Zero(count, count);
  AddOuterProducts(0, 1, terms_by_row, factor);
  factor.diagonal().array() += kRidge * (factor.diagonal().array() + factor(0, 0));
  if (!FactorInPlace(factor)) return std::nullopt;

  Eigen::MatrixXd solution = Eigen::MatrixXd::Zero(count, outputs.cols());
  for (int pass = 0; pass < 2; ++pass) {
    Eigen::MatrixXd change =
        Product(terms_by_row, outputs - TransposedProduct(terms_by_row, solution));
    SolveFactored(factor, change);
    solution += change;
  }
  if (!solution.allFinite()) return std::nullopt;
  return solution;
}

}  // namespace

int QuadraticFit::TermCount(Form form, int rank) {
  if (form == Form::kProducts) return (rank + 1) * (rank + 2) / 2;
  return 1 + (form == Form::kSquares ? 2 * rank : rank);
}

int QuadraticFit::MaxTerms(int dimension) {
  return TermCount(dimension <= kMaxFullQuadratic ? Form::kProducts : Form::kSquares, dimension);
}

std::optional<QuadraticFit> QuadraticFit::Create(const Eigen::MatrixXd& offsets,
                                                 const Eigen::MatrixXd& outputs,
                                                 const Eigen::VectorXd& weights) {
  const int rows = offsets.rows();
  const int varying = (offsets.array() != 0).colwise().any().count();
  const auto supports = [&](Form form) {
    return rows >= kLeastRowsPerTerm * TermCount(form, varying);
  };
  if (varying == 0 || !supports(Form::kLinear) || !offsets.allFinite()) return std::nullopt;

  QuadraticFit fit;
  if (supports(Form::kSquares)) fit.form_ = Form::kSquares;
  if (supports(Form::kProducts) && varying <= kMaxFullQuadratic) fit.form_ = Form::kProducts;
  fit.FindBasis(weights.normalized().asDiagonal() * offsets, fit.form_ == Form::kProducts);

  const Eigen::MatrixXd whitened = Product(fit.whitening_, offsets.transpose());
  Eigen::MatrixXd terms(TermCount(fit.form_, fit.rank()), rows);
  for (int row = 0; row < rows; ++row) {
    fit.FillTerms(whitened.col(row), terms.col(row));
    terms.col(row) *= weights[row];
  }
  std::optional<Eigen::MatrixXd> solution =
      LeastSquaresSolution(terms, weights.asDiagonal() * outputs);
  if (!solution) return std::nullopt;
  fit.coefficients_ = *std::move(solution);
  return fit;
}

// Gram-Schmidt on the columns. Without `rotate` it only scales them, so that squares stay those of
// the user's variables.
void QuadraticFit::FindBasis(Eigen::MatrixXd weighted_offsets, bool rotate) {
  Eigen::MatrixXd& columns = weighted_offsets;
  const int dimension = columns.cols();
  basis_.setZero(dimension, dimension);
  whitening_.setZero(dimension, dimension);
  int found = 0;
  for (int i = 0; i < dimension; ++i) {
    const double spread = columns.col(i).norm();
    Eigen::RowVectorXd functional = Eigen::RowVectorXd::Unit(dimension, i);
    for (int j = 0; j < found && rotate; ++j) {
      basis_(i, j) = columns.col(j).dot(columns.col(i));
      columns.col(i) -= basis_(i, j) * columns.col(j);
      functional -= basis_(i, j) * whitening_.row(j);
    }
    const double left = columns.col(i).norm();
    if (!(left > kDependence * spread && left < kInfinity)) continue;
    basis_(i, found) = left;
    columns.col(found) = columns.col(i) / left;
    whitening_.row(found++) = functional / left;
  }
  basis_.conservativeResize(Eigen::NoChange, found);
  whitening_.conservativeResize(found, Eigen::NoChange);
}

template <typename Visit>
void QuadraticFit::ForEachProduct(Visit visit) const {
  int term = 1 + rank();
  for (int i = 0; i < rank() && curved(); ++i) {
    for (int j = form_ == Form::kProducts ? 0 : i; j <= i; ++j) visit(term++, i, j);
  }
}

void QuadraticFit::FillTerms(const Eigen::VectorXd& u, Eigen::Ref<Eigen::VectorXd> terms) const {
  terms[0] = 1;
  terms.segment(1, rank()) = u;
  ForEachProduct([&](int term, int i, int j) { terms[term] = u[i] * u[j]; });
}

Eigen::VectorXd QuadraticFit::Values(const Eigen::VectorXd& u) const {
  Eigen::VectorXd all_terms(terms());
  FillTerms(u, all_terms);
  return TransposedProduct(coefficients_, all_terms);
}

Eigen::MatrixXd QuadraticFit::Gradients(const Eigen::VectorXd& u) const {
  Eigen::MatrixXd gradients = coefficients_.middleRows(1, rank());
  ForEachProduct([&](int term, int i, int j) {
    gradients.row(i) += u[j] * coefficients_.row(term);
    gradients.row(j) += u[i] * coefficients_.row(term);
  });
  return gradients;
}

Eigen::MatrixXd QuadraticFit::HessianOfSum(const Eigen::VectorXd& output_weights) const {
  const Eigen::VectorXd sum = Product(coefficients_, output_weights);
  Eigen::MatrixXd hessian = Eigen::MatrixXd::Zero(rank(), rank());
  ForEachProduct([&](int term, int i, int j) {
    hessian(i, j) += sum[term];
    hessian(j, i) += sum[term];
  });
  return hessian;
}

}  // namespace natgrad
