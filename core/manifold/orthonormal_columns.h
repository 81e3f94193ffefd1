// What the Stiefel and Grassmann manifolds share: matrices with orthonormal columns, the Euclidean
// metric, and the way their span moves.
#pragma once

#include "core/linear/decompositions.h"
#include "core/manifold/matrix_manifold.h"

namespace natgrad {

class OrthonormalColumns : public MatrixManifold {
 protected:
  using MatrixManifold::MatrixManifold;

  // The directions that move the span.
  Matrix SpanFrame(const Matrix& point) const;

  // The shortest step from the span of `from` to that of `to`. `cosines` decomposes from' * to, and
  // its last value may be negative, to go the long way round.
  static Matrix SpanStep(const Matrix& from, const Matrix& to, const Svd& cosines);

 private:
  bool IsPoint(const Matrix& matrix) const final;
  Matrix NearestPoint(const Matrix& matrix) const final;
};

}  // namespace natgrad
