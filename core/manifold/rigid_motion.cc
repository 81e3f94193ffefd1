// SE(n), as homogeneous matrices. Its geometry is that of a rotation beside a translation, so a
// step in one leaves the other alone, and a radian is as long as a unit of length.

#include <limits>

#include "core/manifold/kinds.h"
#include "core/manifold/matrix_manifold.h"
#include "core/manifold/rotation_group.h"

namespace natgrad {
namespace {

// The rigid motions SE(n), as homogeneous matrices [R t; 0 1]. The geometry is that of the product
// SO(n) x R^n, and not that of screw motions: a step in the rotation leaves the translation
// unchanged. One radian counts as long as one unit of length.
class RigidMotionManifold final : public MatrixManifold {
 public:
  explicit RigidMotionManifold(int size)
      : MatrixManifold(size + 1, size + 1, PlaneCount(size) + size),
        axes_(size),
        rotations_(MakeRotation(size)) {}

  double max_step() const override { return std::numeric_limits<double>::infinity(); }

  Ambient SampleAround(const Ambient& center, Random& random) const override {
    const Ambient shift = TranslationPart(ToMatrix(center + scale() * NormalNumbers(random)));
    return ToNumbers(Join(rotations_->Sample(random), shift, 1));
  }

  Matrix Covectors(const Ambient& point, const Matrix& tangents) const override {
    const Ambient rotation = RotationPart(ToMatrix(point));
    return MapTangents(tangents, [&](const Matrix& tangent) {
      return Join(rotations_->Covectors(rotation, RotationPart(tangent)), TranslationPart(tangent),
                  0);
    });
  }

  // The directions of the rotation come first, and then those of the translation.
  Matrix Frame(const Ambient& point) const override {
    const Matrix turns = rotations_->Frame(RotationPart(ToMatrix(point)));
    Matrix frame = Matrix::Zero(size(), dimension());
    for (int i = 0; i < turns.cols(); ++i)
      frame.col(i) = ToNumbers(Join(turns.col(i), Ambient::Zero(axes_), 0));
    for (int i = 0; i < axes_; ++i) frame(i * columns() + axes_, turns.cols() + i) = 1;
    return frame;
  }

  Matrix Transport(const Ambient& from, const Ambient& to, const Matrix& tangents) const override {
    const Ambient start = RotationPart(ToMatrix(from));
    const Ambient end = RotationPart(ToMatrix(to));
    return MapTangents(tangents, [&](const Matrix& tangent) {
      return Join(rotations_->Transport(start, end, RotationPart(tangent)),
                  TranslationPart(tangent), 0);
    });
  }

 private:
  Ambient RotationPart(const Matrix& matrix) const {
    return ToNumbers(matrix.topLeftCorner(axes_, axes_));
  }
  Ambient TranslationPart(const Matrix& matrix) const { return matrix.col(axes_).head(axes_); }

  // Builds [turn shift; 0 corner]. `corner` is 1 for a point and 0 for a tangent vector.
  Matrix Join(const Ambient& turn, const Ambient& shift, double corner) const {
    Matrix matrix = Matrix::Zero(rows(), columns());
    matrix.topLeftCorner(axes_, axes_) = Matrix::Map(turn.data(), axes_, axes_).transpose();
    matrix.col(axes_).head(axes_) = shift;
    matrix(axes_, axes_) = corner;
    return matrix;
  }

  bool IsPoint(const Matrix& matrix) const override {
    const Ambient turn = RotationPart(matrix);
    return (matrix - Join(turn, TranslationPart(matrix), 1)).norm() <= kRounding &&
           rotations_->Contains(turn);
  }

  Matrix NearestPoint(const Matrix& matrix) const override {
    return Join(rotations_->Nearest(RotationPart(matrix)), TranslationPart(matrix), 1);
  }

  Matrix TangentPart(const Matrix& point, const Matrix& matrix) const override {
    return Join(rotations_->Project(RotationPart(point), RotationPart(matrix)),
                TranslationPart(matrix), 0);
  }

  Matrix FollowTangent(const Matrix& point, const Matrix& tangent) const override {
    return Join(rotations_->Exp(RotationPart(point), RotationPart(tangent)),
                TranslationPart(point) + TranslationPart(tangent), 1);
  }

  Matrix StepBetween(const Matrix& from, const Matrix& to) const override {
    return Join(rotations_->Log(RotationPart(from), RotationPart(to)),
                TranslationPart(to) - TranslationPart(from), 0);
  }

  int axes_;  // n
  std::shared_ptr<const Manifold> rotations_;
};

}  // namespace

std::shared_ptr<const Manifold> MakeRigidMotion(int size) {
  return std::make_shared<RigidMotionManifold>(size);
}

}  // namespace natgrad
