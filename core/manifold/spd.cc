// Symmetric positive definite matrices, with the affine-invariant metric. Every formula moves its
// point X = L L' to the identity by the Cholesky factor L, so the units of the rows do not matter.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/linear/decompositions.h"
#include "core/linear/kernels.h"
#include "core/manifold/kinds.h"
#include "core/manifold/matrices.h"
#include "core/manifold/matrix_manifold.h"

namespace natgrad {
namespace {

// The symmetric positive definite matrices, with the affine-invariant metric: Pennec, Fillard and
// Ayache, "A Riemannian Framework for Tensor Computing" (2006). With the Cholesky factor L of X = L
// L', and W = inverse(L),
//
//   Exp(X, V) = L exp(W V W') L',   Log(X, Y) = L log(W Y W') L'
//
// The paper has the symmetric square root in place of L. The maps are the same, but the accuracy of
// a Cholesky factor does not depend on the units of the rows.
class SpdManifold final : public MatrixManifold {
 public:
  explicit SpdManifold(int size) : MatrixManifold(size, size, size * (size + 1) / 2) {}

  // A heuristic: a step of this length scales an eigenvalue by at most e^3, about 20.
  double max_step() const override { return 3; }

  Ambient SampleAround(const Ambient& center, Random& random) const override {
    return NormalStep(center, random);
  }

  Matrix Covectors(const Ambient& point, const Matrix& tangents) const override {
    const Matrix whiten = InverseOfTriangle(CholeskyFactor(ToMatrix(point)));
    const Matrix transposed = whiten.transpose();
    return MapTangents(tangents, [&](const Matrix& tangent) {
      return Congruence(transposed, Congruence(whiten, tangent));
    });
  }

  Matrix Frame(const Ambient& point) const override {
    const Matrix root = CholeskyFactor(ToMatrix(point));
    Matrix frame(size(), dimension());
    int next = 0;
    for (int i = 0; i < rows(); ++i) {
      for (int j = 0; j <= i; ++j) {
        frame.col(next++) = (i == j ? 1 : std::numbers::sqrt2) *
                            ToNumbers(SymmetricPart(OuterProduct(root.col(i), root.col(j))));
      }
    }
    return frame;
  }

  // Parallel transport along the geodesic.
  Matrix Transport(const Ambient& from, const Ambient& to, const Matrix& tangents) const override {
    const Matrix whiten = InverseOfTriangle(CholeskyFactor(ToMatrix(from)));
    const Matrix end_root = CholeskyFactor(ToMatrix(to));
    const Matrix color = OuterProduct(end_root, PolarFactor(Product(whiten, end_root)));
    return MapTangents(tangents, [&](const Matrix& tangent) {
      return SymmetricPart(Congruence(color, Congruence(whiten, tangent)));
    });
  }

  double Distance(const Ambient& from, const Ambient& to) const override {
    if (from == to) return 0;
    return LogStretches(RelativeSvd(CholeskyFactor(ToMatrix(from)), ToMatrix(to))).norm();
  }

 private:
  // The least eigenvalue stays at least this share of the largest, so that rounding cannot make the
  // matrix indefinite.
  static constexpr double kLeastEigenvalueRatio = 1e-12;
  // The diagonal stays between 1 / kLargest and kLargest, where products stay finite.
  static constexpr double kLargest = 1e100;
  // One step scales no eigenvalue by more than the exponential of this, about a million.
  static constexpr double kMaxLogStretch = 14;
  // Keeps the logarithm finite if a singular value underflows to zero.
  static constexpr double kLeastSingularValue = 1e-150;

  static Matrix CholeskyFactor(Matrix point) {
    FactorInPlace(point);
    for (int i = 1; i < point.cols(); ++i) point.col(i).head(i).setZero();
    return point;
  }

  // The SVD of inverse(L_from) * L_to. Its values are the square roots of the eigenvalues of
  // inverse(from) * to.
  static Svd RelativeSvd(const Matrix& from_root, const Matrix& to) {
    return Svd(Product(InverseOfTriangle(from_root), CholeskyFactor(to)));
  }

  // The logarithms of those eigenvalues.
  static Eigen::VectorXd LogStretches(const Svd& ratio) {
    return ratio.values.unaryExpr(
        [](double value) { return 2 * std::log(std::max(value, kLeastSingularValue)); });
  }

  bool IsPoint(const Matrix& matrix) const override {
    if (matrix.diagonal().minCoeff() < 1 / kLargest || matrix.cwiseAbs().maxCoeff() > kLargest)
      return false;
    for (int i = 0; i < rows(); ++i) {
      for (int j = 0; j < i; ++j) {
        if (std::abs(matrix(i, j) - matrix(j, i)) >
            kRounding * std::sqrt(matrix(i, i) * matrix(j, j)))
          return false;
      }
    }
    // The test lowers the diagonal a little, so that a user's own factorization of an accepted
    // matrix succeeds too.
    Matrix lowered = matrix;
    lowered.diagonal() *= 1 - kLeastEigenvalueRatio / 10;
    return FactorInPlace(lowered);
  }

  Matrix NearestPoint(const Matrix& matrix) const override {
    Matrix axes = SymmetricPart(matrix);
    if (IsPoint(axes)) return axes;
    const Eigen::VectorXd values = DiagonalizeInPlace(axes);
    if (!(values.maxCoeff() > 0)) return Matrix::Identity(rows(), rows());
    const double top = std::clamp(values.maxCoeff(), 2 / kLargest, kLargest / 2);
    const double bottom = std::max(kLeastEigenvalueRatio * top, 2 / kLargest);
    return SymmetricPart(OuterProduct(axes, values.cwiseMax(bottom).cwiseMin(top), axes));
  }

  Matrix TangentPart(const Matrix& /*point*/, const Matrix& matrix) const override {
    return SymmetricPart(matrix);
  }

  Matrix FollowTangent(const Matrix& point, const Matrix& tangent) const override {
    const Matrix root = CholeskyFactor(point);
    Matrix axes = SymmetricPart(Congruence(InverseOfTriangle(root), tangent));
    const Eigen::VectorXd logarithms = LimitMagnitude(DiagonalizeInPlace(axes), kMaxLogStretch);
    axes = Product(root, axes);
    return NearestPoint(
        OuterProduct(axes, logarithms.unaryExpr([](double each) { return std::exp(each); }), axes));
  }

  Matrix StepBetween(const Matrix& from, const Matrix& to) const override {
    const Matrix root = CholeskyFactor(from);
    const Svd ratio = RelativeSvd(root, to);
    const Matrix axes = Product(root, ratio.left);
    return SymmetricPart(OuterProduct(axes, LogStretches(ratio), axes));
  }
};

}  // namespace

std::shared_ptr<const Manifold> MakeSpd(int size) { return std::make_shared<SpdManifold>(size); }

}  // namespace natgrad
