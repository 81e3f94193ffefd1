#include "core/manifold/matrix_manifold.h"

#include <cmath>

#include "core/linear/kernels.h"
#include "core/manifold/matrices.h"

namespace natgrad {
namespace {

// Input is scaled down to these magnitudes, at which sums of numbers and squares of steps stay
// finite.
constexpr double kLargestNumber = 1e300;
constexpr double kLargestStep = 1e150;

}  // namespace

double MatrixManifold::scale() const { return 1 / std::sqrt(dimension_); }

Ambient MatrixManifold::Origin() const { return ToNumbers(Matrix::Identity(rows_, columns_)); }

Ambient MatrixManifold::SampleAround(const Ambient& /*center*/, Random& random) const {
  return Nearest(NormalNumbers(random));
}

Ambient MatrixManifold::Nearest(const Ambient& numbers) const {
  if (Contains(numbers)) return numbers;
  return ToNumbers(NearestPoint(LimitMagnitude(ToMatrix(numbers), kLargestNumber)));
}

bool MatrixManifold::Contains(const Ambient& numbers) const {
  return numbers.size() == size() && numbers.allFinite() && IsPoint(ToMatrix(numbers));
}

Eigen::MatrixXd MatrixManifold::Covectors(const Ambient& /*point*/, const Matrix& tangents) const {
  return tangents;
}

Ambient MatrixManifold::Project(const Ambient& point, const Ambient& numbers) const {
  return ToNumbers(TangentPart(ToMatrix(point), ToMatrix(numbers)));
}

Ambient MatrixManifold::Exp(const Ambient& point, const Ambient& tangent) const {
  if (tangent.isZero(0) || !tangent.allFinite()) return point;
  return ToNumbers(FollowTangent(ToMatrix(point), LimitMagnitude(ToMatrix(tangent), kLargestStep)));
}

Ambient MatrixManifold::Log(const Ambient& from, const Ambient& to) const {
  if (from == to) return Ambient::Zero(size());
  return ToNumbers(StepBetween(ToMatrix(from), ToMatrix(to)));
}

double MatrixManifold::Distance(const Ambient& from, const Ambient& to) const {
  const Ambient step = Log(from, to);
  return std::sqrt(std::abs(Inner(from, step, step)));
}

Eigen::MatrixXd MatrixManifold::ToMatrix(const Eigen::Ref<const Ambient>& numbers) const {
  return Matrix::Map(numbers.data(), columns_, rows_).transpose();
}

Ambient MatrixManifold::ToNumbers(const Matrix& matrix) {
  Ambient numbers(matrix.size());
  Matrix::Map(numbers.data(), matrix.cols(), matrix.rows()) = matrix.transpose();
  return numbers;
}

Ambient MatrixManifold::NormalNumbers(Random& random) const {
  Ambient numbers(size());
  random.FillNormal({numbers.data(), static_cast<size_t>(size())});
  return numbers;
}

Ambient MatrixManifold::NormalStep(const Ambient& center, Random& random) const {
  return Exp(center, scale() * Product(Frame(center), NormalNumbers(random).head(dimension_)));
}

}  // namespace natgrad
