// Matrices with orthonormal columns. A step moves the span along its geodesic and turns the columns
// within it. Unlike the polar and QR retractions, this one has an inverse for any two points, but
// for square ones of opposite determinants, which no path joins.

#include <numbers>

#include "core/linear/decompositions.h"
#include "core/linear/kernels.h"
#include "core/manifold/kinds.h"
#include "core/manifold/matrices.h"
#include "core/manifold/orthonormal_columns.h"
#include "core/manifold/rotation_group.h"

namespace natgrad {
namespace {

// The matrices with orthonormal columns. Exp is a retraction that moves the span along its
// Grassmann geodesic, and rotates the columns within the span. Unlike the polar and QR retractions
// of Absil et al., it has an inverse for any two points. The exception is square matrices with
// opposite determinants, which no path joins.
class StiefelManifold final : public OrthonormalColumns {
 public:
  StiefelManifold(int rows, int columns)
      : OrthonormalColumns(rows, columns, (rows - columns) * columns + PlaneCount(columns)) {}

  // The rotations within the span come first, and then the directions that move the span.
  Matrix Frame(const Ambient& point) const override {
    const Matrix basis = ToMatrix(point);
    const int planes = PlaneCount(columns());
    Matrix frame(size(), dimension());
    for (int i = 0; i < planes; ++i)
      frame.col(i) = ToNumbers(PlaneRotationTangent(basis, i)) / std::numbers::sqrt2;
    frame.rightCols(dimension() - planes) = SpanFrame(basis);
    return frame;
  }

  // Projects onto the new tangent space, which may shorten a vector.
  Matrix Transport(const Ambient& /*from*/, const Ambient& to,
                   const Matrix& tangents) const override {
    const Matrix end = ToMatrix(to);
    return MapTangents(tangents, [&](const Matrix& tangent) { return TangentPart(end, tangent); });
  }

  // Between points that no path joins, this is the length of the straight line.
  double Distance(const Ambient& from, const Ambient& to) const override {
    const bool apart = rows() == columns() &&
                       !HasPositiveDeterminant(TransposedProduct(ToMatrix(from), ToMatrix(to)));
    return apart ? (to - from).norm() : OrthonormalColumns::Distance(from, to);
  }

 private:
  Matrix TangentPart(const Matrix& point, const Matrix& matrix) const override {
    return matrix - Product(point, SymmetricPart(TransposedProduct(point, matrix)));
  }

  Matrix FollowTangent(const Matrix& point, const Matrix& tangent) const override {
    const Matrix turn = RotationExp(SkewPart(TransposedProduct(point, tangent)));
    return PolarFactor(Product(GeodesicEnd(point, PartOutside(point, tangent)), turn));
  }

  Matrix StepBetween(const Matrix& from, const Matrix& to) const override {
    Svd cosines(TransposedProduct(from, to));
    // The change of basis must be a rotation. If it would be a reflection, the last principal
    // vector goes to its opposite instead, through an obtuse angle.
    if (!HasPositiveDeterminant(OuterProduct(cosines.left, cosines.right))) {
      cosines.right.rightCols(1) *= -1;
      cosines.values[columns() - 1] *= -1;
    }
    const Matrix turn = OuterProduct(cosines.left, cosines.right);
    return SpanStep(from, to, cosines) + Product(from, RotationLog(turn));
  }
};

}  // namespace

std::shared_ptr<const Manifold> MakeStiefel(int rows, int columns) {
  return std::make_shared<StiefelManifold>(rows, columns);
}

}  // namespace natgrad
