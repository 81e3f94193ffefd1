// Subspaces, each given by any of its orthonormal bases. A tangent vector belongs to that basis.

#include "core/linear/decompositions.h"
#include "core/linear/kernels.h"
#include "core/manifold/kinds.h"
#include "core/manifold/matrices.h"
#include "core/manifold/orthonormal_columns.h"

namespace natgrad {
namespace {

// The subspaces of a given dimension. A point is any orthonormal basis of its subspace, and a
// tangent vector is expressed relative to that basis. The geodesics and the transport are those of
// Edelman, Arias and Smith, "The Geometry of Algorithms with Orthogonality Constraints" (1998).
class GrassmannManifold final : public OrthonormalColumns {
 public:
  GrassmannManifold(int rows, int columns)
      : OrthonormalColumns(rows, columns, (rows - columns) * columns) {}

  Matrix Frame(const Ambient& point) const override { return SpanFrame(ToMatrix(point)); }

  // Parallel transport along the geodesic: each principal vector rotates in its own plane. The
  // result is then expressed relative to the basis `to`.
  Matrix Transport(const Ambient& from, const Ambient& to, const Matrix& tangents) const override {
    const Matrix start = ToMatrix(from);
    const Matrix end = ToMatrix(to);
    const Svd cosines(TransposedProduct(start, end));
    const Matrix arrivals = Product(end, cosines.right);
    Matrix bisectors = Product(start, cosines.left) + arrivals;
    for (int i = 0; i < columns(); ++i) bisectors.col(i) /= 1 + cosines.values[i];
    const Matrix rebase = OuterProduct(cosines.left, cosines.right);
    return MapTangents(tangents, [&](const Matrix& tangent) {
      return Product(Matrix(tangent - Product(bisectors, TransposedProduct(arrivals, tangent))),
                     rebase);
    });
  }

 private:
  Matrix TangentPart(const Matrix& point, const Matrix& matrix) const override {
    return PartOutside(point, matrix);
  }

  Matrix FollowTangent(const Matrix& point, const Matrix& tangent) const override {
    return PolarFactor(GeodesicEnd(point, tangent));
  }

  Matrix StepBetween(const Matrix& from, const Matrix& to) const override {
    return SpanStep(from, to, Svd(TransposedProduct(from, to)));
  }
};

}  // namespace

std::shared_ptr<const Manifold> MakeGrassmann(int rows, int columns) {
  return std::make_shared<GrassmannManifold>(rows, columns);
}

}  // namespace natgrad
