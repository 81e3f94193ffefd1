// Decompositions with orthogonal factors, on LAPACKE. They take finite matrices.
#pragma once

#include <Eigen/Core>

namespace natgrad {

// matrix = left * diagonal(values) * right', with as many values as the shorter side is long.
struct Svd {
  explicit Svd(Eigen::MatrixXd matrix);

  Eigen::MatrixXd left;
  Eigen::VectorXd values;  // Largest first.
  Eigen::MatrixXd right;
};

// square = vectors * blocks * vectors', where `blocks` is upper triangular but for a 2 x 2 block
// on the diagonal for each pair of complex eigenvalues.
struct RealSchur {
  explicit RealSchur(Eigen::MatrixXd square);

  Eigen::MatrixXd blocks;
  Eigen::MatrixXd vectors;
};

// Orthonormal columns that complete the given independent ones to a basis.
Eigen::MatrixXd OrthogonalComplement(const Eigen::MatrixXd& columns);

// The nearest matrix with orthonormal columns, to one that is not wider than tall.
Eigen::MatrixXd PolarFactor(Eigen::MatrixXd matrix);

bool HasPositiveDeterminant(Eigen::MatrixXd square);

// Of a regular lower triangular matrix, whose upper part is zero.
Eigen::MatrixXd InverseOfTriangle(Eigen::MatrixXd lower);

}  // namespace natgrad
