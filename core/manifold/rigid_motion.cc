// SE(n), as homogeneous matrices. Its geometry is that of a rotation beside a translation, so a
// step in one leaves the other alone, and a radian is as long as a unit of length.

#include <limits>

#include "core/manifold/kinds.h"
#include "core/manifold/matrix_manifold.h"
#include "core/manifold/rotation_group.h"

namespace natgrad {
namespace {

class RigidMotionManifold final : public MatrixManifold {
 public:
  explicit RigidMotionManifold(int size)
      : MatrixManifold(size + 1, size + 1, PlaneCount(size) + size),
        axes_(size),
        rotations_(MakeRotation(size)) {}

  double max_step() const override { return std::numeric_limits<double>::infinity(); }

  Ambient SampleAround(const Ambient& center, Random& random) const override {
    const Ambient shift = Shift(ToMatrix(center + scale() * NormalNumbers(random)));
    return ToNumbers(Join(rotations_->Sample(random), shift, 1));
  }

  Matrix Covectors(const Ambient& point, const Matrix& tangents) const override {
    const Ambient rotation = Turn(ToMatrix(point));
    return MapTangents(tangents, [&](const Matrix& tangent) {
      return Join(rotations_->Covectors(rotation, Turn(tangent)), Shift(tangent), 0);
    });
  }

  // The rotation's directions, and then the translation's.
  Matrix Frame(const Ambient& point) const override {
    const Matrix turns = rotations_->Frame(Turn(ToMatrix(point)));
    Matrix frame = Matrix::Zero(size(), dimension());
    for (int i = 0; i < turns.cols(); ++i)
      frame.col(i) = ToNumbers(Join(turns.col(i), Ambient::Zero(axes_), 0));
    for (int i = 0; i < axes_; ++i) frame(i * columns() + axes_, turns.cols() + i) = 1;
    return frame;
  }

  Matrix Transport(const Ambient& from, const Ambient& to, const Matrix& tangents) const override {
    const Ambient start = Turn(ToMatrix(from));
    const Ambient end = Turn(ToMatrix(to));
    return MapTangents(tangents, [&](const Matrix& tangent) {
      return Join(rotations_->Transport(start, end, Turn(tangent)), Shift(tangent), 0);
    });
  }

 private:
  Ambient Turn(const Matrix& matrix) const { return ToNumbers(matrix.topLeftCorner(axes_, axes_)); }
  Ambient Shift(const Matrix& matrix) const { return matrix.col(axes_).head(axes_); }

  // The corner is 1 in a point and 0 in a tangent vector.
  Matrix Join(const Ambient& turn, const Ambient& shift, double corner) const {
    Matrix matrix = Matrix::Zero(rows(), columns());
    matrix.topLeftCorner(axes_, axes_) = Matrix::Map(turn.data(), axes_, axes_).transpose();
    matrix.col(axes_).head(axes_) = shift;
    matrix(axes_, axes_) = corner;
    return matrix;
  }

  bool IsPoint(const Matrix& matrix) const override {
    const Ambient turn = Turn(matrix);
    return (matrix - Join(turn, Shift(matrix), 1)).norm() <= kRounding &&
           rotations_->Contains(turn);
  }

  Matrix NearestPoint(const Matrix& matrix) const override {
    return Join(rotations_->Nearest(Turn(matrix)), Shift(matrix), 1);
  }

  Matrix TangentPart(const Matrix& point, const Matrix& matrix) const override {
    return Join(rotations_->Project(Turn(point), Turn(matrix)), Shift(matrix), 0);
  }

  Matrix Follow(const Matrix& point, const Matrix& tangent) const override {
    return Join(rotations_->Exp(Turn(point), Turn(tangent)), Shift(point) + Shift(tangent), 1);
  }

  Matrix StepBetween(const Matrix& from, const Matrix& to) const override {
    return Join(rotations_->Log(Turn(from), Turn(to)), Shift(to) - Shift(from), 0);
  }

  int axes_;
  std::shared_ptr<const Manifold> rotations_;
};

}  // namespace

std::shared_ptr<const Manifold> MakeRigidMotion(int size) {
  return std::make_shared<RigidMotionManifold>(size);
}

}  // namespace natgrad
