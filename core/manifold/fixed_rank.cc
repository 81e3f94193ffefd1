// Matrices of one rank, with the Euclidean metric. A step is added and the rank cut back, which is
// a retraction; distances are those of the straight line.

#include <algorithm>
#include <limits>
#include <optional>

#include "core/linear/decompositions.h"
#include "core/linear/kernels.h"
#include "core/manifold/kinds.h"
#include "core/manifold/matrices.h"
#include "core/manifold/matrix_manifold.h"

namespace natgrad {
namespace {

// The matrices of a given rank, with the Euclidean metric: Vandereycken, "Low-Rank Matrix
// Completion by Riemannian Optimization" (2013). Geodesics have no closed form, so Exp is the
// projection retraction: add the step, and truncate the SVD to the rank. Distance is the length of
// the straight line.
class FixedRankManifold final : public MatrixManifold {
 public:
  FixedRankManifold(int rows, int columns, int rank)
      : MatrixManifold(rows, columns, (rows + columns - rank) * rank), rank_(rank) {}

  double max_step() const override { return std::numeric_limits<double>::infinity(); }

  Ambient Origin() const override {
    Matrix origin = Matrix::Zero(rows(), columns());
    origin.diagonal().head(rank_).setOnes();
    return ToNumbers(origin);
  }

  Ambient SampleAround(const Ambient& center, Random& random) const override {
    return NormalStep(center, random);
  }

  // At U S V', the tangent space is spanned by the products u v' in which u is a column of U, or v
  // is a column of V, or both.
  Matrix Frame(const Ambient& point) const override {
    const Svd factors = TruncatedSvd(ToMatrix(point));
    Matrix frame(size(), dimension());
    int next = 0;
    const auto add_products = [&](const Matrix& left, const Matrix& right) {
      for (int i = 0; i < left.cols(); ++i) {
        for (int j = 0; j < right.cols(); ++j)
          frame.col(next++) = ToNumbers(OuterProduct(left.col(i), right.col(j)));
      }
    };
    add_products(factors.left, factors.right);
    add_products(OrthogonalComplement(factors.left), factors.right);
    add_products(factors.left, OrthogonalComplement(factors.right));
    return frame;
  }

  // Projects onto the new tangent space, which may shorten a vector.
  Matrix Transport(const Ambient& /*from*/, const Ambient& to,
                   const Matrix& tangents) const override {
    const Svd factors = TruncatedSvd(ToMatrix(to));
    return MapTangents(tangents,
                       [&](const Matrix& tangent) { return TangentAt(factors, tangent); });
  }

  double Distance(const Ambient& from, const Ambient& to) const override {
    return (to - from).norm();
  }

 private:
  // The least singular value stays at least this share of the largest, so that rounding does not
  // lower the rank.
  static constexpr double kLeastRatio = 1e-10;
  // The largest singular value stays between 1 / kLargest and kLargest, where products stay finite.
  static constexpr double kLargest = 1e100;
  // Subspaces with a smaller principal cosine count as orthogonal, since inverting it would amplify
  // rounding errors.
  static constexpr double kLeastCosine = 1e-6;

  // The SVD, truncated to the rank.
  Svd TruncatedSvd(const Matrix& matrix) const {
    Svd svd(matrix);
    svd.left = Matrix(svd.left.leftCols(rank_));
    svd.values = Eigen::VectorXd(svd.values.head(rank_));
    svd.right = Matrix(svd.right.leftCols(rank_));
    return svd;
  }

  // Projects Z = `matrix` onto the tangent space at U S V': U U' Z + (I - U U') Z V V'.
  static Matrix TangentAt(const Svd& factors, const Matrix& matrix) {
    const Matrix outside = PartOutside(factors.left, matrix);
    return matrix - outside + OuterProduct(Product(outside, factors.right), factors.right);
  }

  // For two orthonormal bases, returns to - from * inverse(to' * from): the columns of `to`, each
  // shifted within the span of `from` until it is orthogonal to all of `to`. Returns nothing if the
  // spans are orthogonal in some direction.
  static std::optional<Matrix> ObliqueResidual(const Matrix& from, const Matrix& to) {
    const Svd cosines(TransposedProduct(to, from));
    if (cosines.values.minCoeff() < kLeastCosine) return std::nullopt;
    return to -
           Product(from, OuterProduct(cosines.right, cosines.values.cwiseInverse(), cosines.left));
  }

  bool IsPoint(const Matrix& matrix) const override {
    const std::vector<double> values = SingularValues(matrix);
    const double top = values[0];
    return top >= 1 / kLargest && top <= kLargest && values[rank_ - 1] >= kLeastRatio / 10 * top &&
           (rank_ == std::ssize(values) || values[rank_] <= kRounding * top);
  }

  Matrix NearestPoint(const Matrix& matrix) const override {
    if (matrix.isZero(0)) return ToMatrix(Origin());
    Svd factors = TruncatedSvd(matrix);
    const double top = std::clamp(factors.values[0], 2 / kLargest, kLargest / 2);
    factors.values[0] = top;
    return OuterProduct(factors.left, factors.values.cwiseMax(kLeastRatio * top).cwiseMin(top),
                        factors.right);
  }

  Matrix TangentPart(const Matrix& point, const Matrix& matrix) const override {
    return TangentAt(TruncatedSvd(point), matrix);
  }

  Matrix FollowTangent(const Matrix& point, const Matrix& tangent) const override {
    const Matrix sum = point + tangent;
    return NearestPoint(sum.isZero(0) ? Matrix(kLeastRatio * point) : sum);
  }

  // Inverts the retraction by finding the part that the truncation removed: the matrix that is
  // normal to the manifold at `to`, and leads from there into the tangent space at `from`. If no
  // step retracts to `to`, this returns the projection of the straight line instead.
  Matrix StepBetween(const Matrix& from, const Matrix& to) const override {
    const Svd start = TruncatedSvd(from);
    const Svd end = TruncatedSvd(to);
    Matrix chord = to - from;
    const std::optional<Matrix> left = ObliqueResidual(start.left, end.left);
    const std::optional<Matrix> right = ObliqueResidual(start.right, end.right);
    if (left && right) {
      const Matrix cut = OuterProduct(*left, end.values, *right);
      const double least = end.values[rank_ - 1];
      if (cut.norm() <= least || SingularValues(cut)[0] <= least) chord -= cut;
    }
    return TangentAt(start, chord);
  }

  int rank_;
};

}  // namespace

std::shared_ptr<const Manifold> MakeFixedRank(int rows, int columns, int rank) {
  return std::make_shared<FixedRankManifold>(rows, columns, rank);
}

}  // namespace natgrad
