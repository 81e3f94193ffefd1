// Angles in [-pi, pi).

#include <cmath>
#include <numbers>

#include "core/manifold/kinds.h"
#include "core/manifold/matrix_manifold.h"

namespace natgrad {
namespace {

// Vectors of angles in [-pi, pi). The torus is flat, so Exp and Log are a sum and a difference,
// wrapped into that range.
class TorusManifold final : public MatrixManifold {
 public:
  explicit TorusManifold(int size) : MatrixManifold(size, 1, size) {}

  // The length of a step that changes every angle by a quarter turn.
  double max_step() const override { return kHalfTurn / 2 * std::sqrt(size()); }

  Ambient Origin() const override { return Ambient::Zero(size()); }

  Ambient SampleAround(const Ambient& /*center*/, Random& random) const override {
    Ambient angles(size());
    for (double& angle : angles) angle = random.Uniform(-kHalfTurn, kHalfTurn);
    return Nearest(angles);
  }

  Matrix Frame(const Ambient& /*point*/) const override { return Matrix::Identity(size(), size()); }

  Matrix Transport(const Ambient& /*from*/, const Ambient& /*to*/,
                   const Matrix& tangents) const override {
    return tangents;
  }

 private:
  static constexpr double kHalfTurn = std::numbers::pi;

  bool IsPoint(const Matrix& matrix) const override {
    return matrix.minCoeff() >= -kHalfTurn && matrix.maxCoeff() < kHalfTurn;
  }

  Matrix NearestPoint(const Matrix& matrix) const override {
    return matrix.unaryExpr([](double angle) {
      const double wrapped = std::remainder(angle, 2 * kHalfTurn);
      return wrapped < kHalfTurn ? wrapped : -kHalfTurn;
    });
  }

  Matrix TangentPart(const Matrix& /*point*/, const Matrix& matrix) const override {
    return matrix;
  }

  Matrix FollowTangent(const Matrix& point, const Matrix& tangent) const override {
    return NearestPoint(point + tangent);
  }

  Matrix StepBetween(const Matrix& from, const Matrix& to) const override {
    return NearestPoint(to - from);
  }
};

}  // namespace

std::shared_ptr<const Manifold> MakeTorus(int size) {
  return std::make_shared<TorusManifold>(size);
}

}  // namespace natgrad
