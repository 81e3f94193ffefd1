// SO(n). The metric is half the Euclidean one, so that lengths are angles in radians.

#include "core/linear/decompositions.h"
#include "core/linear/kernels.h"
#include "core/manifold/kinds.h"
#include "core/manifold/matrices.h"
#include "core/manifold/matrix_manifold.h"
#include "core/manifold/rotation_group.h"

namespace natgrad {
namespace {

// The rotations SO(n), with the bi-invariant metric: Exp(R, V) = R exp(R' V) and Log(R, S) = R
// log(R' S). The metric is half the Euclidean one, so that lengths are angles in radians.
class RotationManifold final : public MatrixManifold {
 public:
  explicit RotationManifold(int size) : MatrixManifold(size, size, PlaneCount(size)) {}

  Matrix Covectors(const Ambient& /*point*/, const Matrix& tangents) const override {
    return 0.5 * tangents;
  }

  Matrix Frame(const Ambient& point) const override {
    const Matrix rotation = ToMatrix(point);
    Matrix frame(size(), dimension());
    for (int i = 0; i < dimension(); ++i)
      frame.col(i) = ToNumbers(PlaneRotationTangent(rotation, i));
    return frame;
  }

  // Transport by left translation, which keeps the angular velocity in the body's axes. It
  // preserves lengths, but is not parallel transport.
  Matrix Transport(const Ambient& from, const Ambient& to, const Matrix& tangents) const override {
    const Matrix start = ToMatrix(from);
    const Matrix end = ToMatrix(to);
    return MapTangents(tangents, [&](const Matrix& tangent) {
      return Product(end, AngularVelocity(start, tangent));
    });
  }

 private:
  // The skew matrix W with tangent = point * W.
  static Matrix AngularVelocity(const Matrix& point, const Matrix& tangent) {
    return SkewPart(TransposedProduct(point, tangent));
  }

  bool IsPoint(const Matrix& matrix) const override {
    return HasOrthonormalColumns(matrix, kRounding) && HasPositiveDeterminant(matrix);
  }

  Matrix NearestPoint(const Matrix& matrix) const override { return NearestRotation(matrix); }

  Matrix TangentPart(const Matrix& point, const Matrix& matrix) const override {
    return Product(point, AngularVelocity(point, matrix));
  }

  // Taking the polar factor restores orthogonality, so that rounding errors do not add up over
  // steps.
  Matrix FollowTangent(const Matrix& point, const Matrix& tangent) const override {
    return PolarFactor(Product(point, RotationExp(AngularVelocity(point, tangent))));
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
