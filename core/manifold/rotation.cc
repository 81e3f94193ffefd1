// SO(n). The metric is half the Euclidean one, so that lengths are angles in radians.

#include "core/linear/decompositions.h"
#include "core/linear/kernels.h"
#include "core/manifold/kinds.h"
#include "core/manifold/matrices.h"
#include "core/manifold/matrix_manifold.h"
#include "core/manifold/rotation_group.h"

namespace natgrad {
namespace {

class RotationManifold final : public MatrixManifold {
 public:
  explicit RotationManifold(int size) : MatrixManifold(size, size, PlaneCount(size)) {}

  Matrix Covectors(const Ambient& /*point*/, const Matrix& tangents) const override {
    return 0.5 * tangents;
  }

  Matrix Frame(const Ambient& point) const override {
    const Matrix rotation = ToMatrix(point);
    Matrix frame(size(), dimension());
    for (int i = 0; i < dimension(); ++i) frame.col(i) = ToNumbers(TurnInPlane(rotation, i));
    return frame;
  }

  // Keeps the angular velocity in the body's axes.
  Matrix Transport(const Ambient& from, const Ambient& to, const Matrix& tangents) const override {
    const Matrix start = ToMatrix(from);
    const Matrix end = ToMatrix(to);
    return MapTangents(tangents,
                       [&](const Matrix& tangent) { return Product(end, Spin(start, tangent)); });
  }

 private:
  static Matrix Spin(const Matrix& point, const Matrix& tangent) {
    return SkewPart(TransposedProduct(point, tangent));
  }

  bool IsPoint(const Matrix& matrix) const override {
    return HasOrthonormalColumns(matrix, kRounding) && HasPositiveDeterminant(matrix);
  }

  Matrix NearestPoint(const Matrix& matrix) const override { return NearestRotation(matrix); }

  Matrix TangentPart(const Matrix& point, const Matrix& matrix) const override {
    return Product(point, Spin(point, matrix));
  }

  // The polar factor keeps rounding errors from adding up.
  Matrix Follow(const Matrix& point, const Matrix& tangent) const override {
    return PolarFactor(Product(point, RotationExp(Spin(point, tangent))));
  }

  Matrix StepBetween(const Matrix& from, const Matrix& to) const override {
    return Product(from, RotationLog(TransposedProduct(from, to)));
  }
};

}  // namespace

std::shared_ptr<const Manifold> MakeRotation(int size) {
  return std::make_shared<RotationManifold>(size);
}

}  // namespace natgrad
