// Linear algebra on short columns, where a call into OpenBLAS would cost more than its arithmetic.
// Whole columns are read and written. Wide instructions are chosen at run time.
#pragma once

#include <Eigen/Core>

namespace natgrad {

// Whether the next three functions take columns of this length on this processor.
bool IsShortColumn(Eigen::Index length);

// product <- square * columns
void ShortProduct(const Eigen::MatrixXd& square, const Eigen::MatrixXd& columns,
                  Eigen::MatrixXd& product);

// symmetric <- decay * symmetric + sum of sign * weight_i * column_i * column_i'
void AddShortOuterProducts(double decay, double sign, const double* weights,
                           const Eigen::Ref<const Eigen::MatrixXd>& columns,
                           Eigen::MatrixXd& symmetric);

// The lower Cholesky factor, with zeros above the diagonal. False if there is none.
bool FactorShort(const Eigen::MatrixXd& symmetric, Eigen::MatrixXd& factor);

// Gram-Schmidt that keeps each column's length, for up to kMaxOrthogonalized columns of any length.
inline constexpr int kMaxOrthogonalized = 64;
void Orthogonalize(Eigen::Ref<Eigen::MatrixXd> columns);

}  // namespace natgrad
