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

  Matrix Frame(const Ambient& point) const override {
    const Svd factors = Factors(ToMatrix(point));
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

  // By projection, which may shorten.
  Matrix Transport(const Ambient& /*from*/, const Ambient& to,
                   const Matrix& tangents) const override {
    const Svd factors = Factors(ToMatrix(to));
    return MapTangents(tangents,
                       [&](const Matrix& tangent) { return TangentAt(factors, tangent); });
  }

  double Distance(const Ambient& from, const Ambient& to) const override {
    return (to - from).norm();
  }

 private:
  // The least singular value stays this far above zero, relative to the largest.
  static constexpr double kLeastRatio = 1e-10;
  static constexpr double kLargest = 1e100;

  Svd Factors(const Matrix& matrix) const {
    Svd svd(matrix);
    svd.left = Matrix(svd.left.leftCols(rank_));
    svd.values = Eigen::VectorXd(svd.values.head(rank_));
    svd.right = Matrix(svd.right.leftCols(rank_));
    return svd;
  }

  static Matrix TangentAt(const Svd& factors, const Matrix& matrix) {
    const Matrix outside = PartOutside(factors.left, matrix);
    return matrix - outside + OuterProduct(Product(outside, factors.right), factors.right);
  }

  // What is left of `to` when columns of `from` are added to make it orthogonal to `to`.
  static std::optional<Matrix> ObliqueRest(const Matrix& from, const Matrix& to) {
    const Svd cosines(TransposedProduct(to, from));
    if (cosines.values.minCoeff() < 1e-6) return std::nullopt;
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
    Svd factors = Factors(matrix);
    const double top = std::clamp(factors.values[0], 2 / kLargest, kLargest / 2);
    factors.values[0] = top;
    return OuterProduct(factors.left, factors.values.cwiseMax(kLeastRatio * top).cwiseMin(top),
                        factors.right);
  }

  Matrix TangentPart(const Matrix& point, const Matrix& matrix) const override {
    return TangentAt(Factors(point), matrix);
  }

  Matrix Follow(const Matrix& point, const Matrix& tangent) const override {
    const Matrix sum = point + tangent;
    return NearestPoint(sum.isZero(0) ? Matrix(kLeastRatio * point) : sum);
  }

  // Finds what the retraction has cut off: the matrix that is normal at `to` and leads from there
  // into the tangent space at `from`. Where no step reaches `to`, the chord is projected instead.
  Matrix StepBetween(const Matrix& from, const Matrix& to) const override {
    const Svd start = Factors(from);
    const Svd end = Factors(to);
    Matrix chord = to - from;
    const std::optional<Matrix> left = ObliqueRest(start.left, end.left);
    const std::optional<Matrix> right = ObliqueRest(start.right, end.right);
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
