// Dense linear algebra for Eigen matrices, computed by OpenBLAS and LAPACKE. Only the lower
// triangle of a triangular or symmetric matrix is read or written. A prime (') means the transpose.
//
// The first call restricts OpenBLAS to one thread for the whole process. The order of its sums
// would otherwise depend on the number of cores, and replaying a session would give other points.
#pragma once

#include <Eigen/Core>
#include <complex>
#include <vector>

namespace natgrad {

using MatrixView = Eigen::Ref<const Eigen::MatrixXd>;

// left * right, and left' * right.
Eigen::MatrixXd Product(const MatrixView& left, const MatrixView& right);
Eigen::MatrixXd TransposedProduct(const MatrixView& left, const MatrixView& right);

// columns <- lower * columns
void MultiplyByTriangle(const Eigen::MatrixXd& lower, Eigen::MatrixXd& columns);

// vector <- inverse(lower) * vector
void SolveTriangle(const Eigen::MatrixXd& lower, Eigen::Ref<Eigen::VectorXd> vector);

// vector <- inverse(lower') * vector
void SolveTransposedTriangle(const Eigen::MatrixXd& lower, Eigen::Ref<Eigen::VectorXd> vector);

// symmetric <- decay * symmetric + sign * columns * columns'
void AddOuterProducts(double decay, double sign, const Eigen::Ref<const Eigen::MatrixXd>& columns,
                      Eigen::MatrixXd& symmetric);

// Replaces a symmetric matrix by its Cholesky factor. False if it is not positive definite.
bool FactorInPlace(Eigen::MatrixXd& symmetric);

// columns <- inverse(factor * factor') * columns
void SolveFactored(const Eigen::MatrixXd& factor, Eigen::MatrixXd& columns);

// Replaces the Cholesky factor of a matrix by that matrix's inverse. False if it is singular.
bool InvertFactored(Eigen::MatrixXd& factor);

// Replaces a symmetric matrix by its inverse, in both triangles. False if it is not positive
// definite.
bool InvertInPlace(Eigen::MatrixXd& symmetric);

// Copies the lower triangle to the upper one.
void Symmetrize(Eigen::MatrixXd& matrix);

// vector <- inverse(square) * vector. False if the matrix is singular.
bool SolveSquare(Eigen::MatrixXd square, Eigen::VectorXd& vector);

// Replaces a symmetric matrix by its eigenvectors, and returns the eigenvalues in rising order.
// They are NaN if the iteration fails.
Eigen::VectorXd DiagonalizeInPlace(Eigen::MatrixXd& symmetric);

// The eigenvalues of any square matrix, in no particular order.
std::vector<std::complex<double>> Eigenvalues(Eigen::MatrixXd square);

// The singular values of any matrix, largest first.
std::vector<double> SingularValues(Eigen::MatrixXd matrix);

}  // namespace natgrad
