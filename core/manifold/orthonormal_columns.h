// The base class of the Stiefel and Grassmann manifolds. Their points are matrices with orthonormal
// columns under the Euclidean metric, and they move the span of those columns in the same way.
#pragma once

#include "core/linear/decompositions.h"
#include "core/manifold/matrix_manifold.h"

namespace natgrad {

class OrthonormalColumns : public MatrixManifold {
 protected:
  using MatrixManifold::MatrixManifold;

  // An orthonormal basis of the tangent vectors that change the span: those orthogonal to `point`.
  Matrix SpanFrame(const Matrix& point) const;

  // The Grassmann logarithm: the shortest step from the span of `from` to that of `to`. `cosines`
  // is the SVD of from' * to, whose values are the cosines of the principal angles. The caller may
  // negate the last value and its right vector, to make that angle obtuse.
  static Matrix SpanStep(const Matrix& from, const Matrix& to, const Svd& cosines);

 private:
  bool IsPoint(const Matrix& matrix) const final;
  Matrix NearestPoint(const Matrix& matrix) const final;
};

}  // namespace natgrad
