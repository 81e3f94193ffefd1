// Matrix decompositions, mostly those with orthogonal factors that the manifolds need. They call
// LAPACKE, and require finite matrices.
#pragma once

#include <Eigen/Core>

namespace natgrad {

// The thin singular value decomposition: matrix = left * diagonal(values) * right'.
struct Svd {
  explicit Svd(Eigen::MatrixXd matrix);

  Eigen::MatrixXd left;
  Eigen::VectorXd values;  // Largest first.
  Eigen::MatrixXd right;
};

// The real Schur decomposition: square = vectors * blocks * vectors'. `vectors` is orthogonal, and
// `blocks` is upper triangular except for a 2 x 2 diagonal block for each pair of complex
// eigenvalues.
struct RealSchur {
  explicit RealSchur(Eigen::MatrixXd square);

  Eigen::MatrixXd blocks;
  Eigen::MatrixXd vectors;
};

// Returns an orthonormal basis of the vectors orthogonal to `columns`, which must be independent.
Eigen::MatrixXd OrthogonalComplement(const Eigen::MatrixXd& columns);

// The orthogonal factor of the polar decomposition, which is the nearest matrix with orthonormal
// columns. `matrix` must have at least as many rows as columns.
Eigen::MatrixXd PolarFactor(Eigen::MatrixXd matrix);

bool HasPositiveDeterminant(Eigen::MatrixXd square);

// The inverse of a nonsingular lower triangular matrix, whose upper part must be zero.
Eigen::MatrixXd InverseOfTriangle(Eigen::MatrixXd lower);

}  // namespace natgrad
