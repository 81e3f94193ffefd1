// Linear algebra for matrices with 4 to 24 rows, where the overhead of a call into OpenBLAS would
// exceed its arithmetic. These kernels keep a column in vector registers. Unlike those of
// kernels.h, they read and write both triangles of a symmetric matrix.
#pragma once

#include <Eigen/Core>

namespace natgrad {

// Whether the next three functions may be called with this number of rows. On x86-64 they also need
// AVX2 and FMA, which this checks at run time.
bool IsShortColumn(Eigen::Index length);

// product <- square * columns
void ShortProduct(const Eigen::MatrixXd& square, const Eigen::MatrixXd& columns,
                  Eigen::MatrixXd& product);

// symmetric <- decay * symmetric + sum of sign * weight_i * column_i * column_i'
void AddShortOuterProducts(double decay, double sign, const double* weights,
                           const Eigen::Ref<const Eigen::MatrixXd>& columns,
                           Eigen::MatrixXd& symmetric);

// Sets `factor` to the lower Cholesky factor, with zeros above the diagonal. False if `symmetric`
// is not positive definite.
bool FactorShort(const Eigen::MatrixXd& symmetric, Eigen::MatrixXd& factor);

// The most columns that Orthogonalize takes. It bounds the work for each column, and the scratch
// arrays on the stack.
inline constexpr int kMaxOrthogonalized = 64;
// Makes the columns orthogonal by modified Gram-Schmidt, but keeps each one's length. They may have
// any number of rows.
void Orthogonalize(Eigen::Ref<Eigen::MatrixXd> columns);

}  // namespace natgrad
