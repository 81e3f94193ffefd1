#include "core/manifold/factory.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/manifold/kinds.h"

namespace natgrad {
namespace {

using CheckedManifold = absl::StatusOr<std::shared_ptr<const Manifold>>;

absl::Status CheckSide(const std::string& field, int value, int least, int greatest) {
  if (value >= least && value <= greatest) return absl::OkStatus();
  return FieldError(field,
                    absl::StrCat("must be from ", least, " to ", greatest, ", but is ", value));
}

absl::Status CheckMatrix(const std::string& kind, const Curved& curved, int least_rows,
                         int greatest_columns) {
  NATGRAD_RETURN_IF_ERROR(
      CheckSide(kind + ".rows", curved.rows, least_rows, kMaxManifoldDimension));
  NATGRAD_RETURN_IF_ERROR(CheckSide(kind + ".columns", curved.columns, 1, greatest_columns));
  const int numbers = curved.rows * curved.columns;
  if (numbers <= kMaxMatrixNumbers) return absl::OkStatus();
  return FieldError(kind + ".columns", absl::StrCat("rows times columns is ", numbers,
                                                    "; the limit is ", kMaxMatrixNumbers));
}

CheckedManifold CheckDimension(const std::string& field, std::shared_ptr<const Manifold> manifold) {
  if (manifold->dimension() <= kMaxManifoldDimension) return manifold;
  return FieldError(field, absl::StrCat("gives the manifold ", manifold->dimension(),
                                        " dimensions; the limit is ", kMaxManifoldDimension));
}

}  // namespace

CheckedManifold MakeManifold(const Curved& curved) {
  const int rows = curved.rows;
  const int columns = curved.columns;
  switch (curved.kind) {
    case Curved::Kind::kSphere:
      NATGRAD_RETURN_IF_ERROR(CheckSide("sphere.size", rows, 2, kMaxManifoldDimension));
      return MakeSphere(rows);
    case Curved::Kind::kTorus:
      NATGRAD_RETURN_IF_ERROR(CheckSide("torus.size", rows, 1, kMaxManifoldDimension));
      return MakeTorus(rows);
    case Curved::Kind::kRotation:
      NATGRAD_RETURN_IF_ERROR(CheckSide("rotation.size", rows, 2, kMaxSquareSize));
      return MakeRotation(rows);
    case Curved::Kind::kRigidMotion:
      NATGRAD_RETURN_IF_ERROR(CheckSide("rigid_motion.size", rows, 2, kMaxSquareSize));
      return MakeRigidMotion(rows);
    case Curved::Kind::kSpd:
      NATGRAD_RETURN_IF_ERROR(CheckSide("spd.size", rows, 1, kMaxSquareSize));
      return MakeSpd(rows);
    case Curved::Kind::kFixedRank:
      NATGRAD_RETURN_IF_ERROR(CheckMatrix("fixed_rank", curved, 1, kMaxManifoldDimension));
      NATGRAD_RETURN_IF_ERROR(
          CheckSide("fixed_rank.rank", curved.rank, 1, std::min(rows, columns)));
      return CheckDimension("fixed_rank.rank", MakeFixedRank(rows, columns, curved.rank));
    case Curved::Kind::kStiefel:
      NATGRAD_RETURN_IF_ERROR(CheckMatrix("stiefel", curved, 2, rows));
      return CheckDimension("stiefel.columns", MakeStiefel(rows, columns));
    case Curved::Kind::kGrassmann:
      NATGRAD_RETURN_IF_ERROR(CheckMatrix("grassmann", curved, 2, std::max(rows, 1) - 1));
      return CheckDimension("grassmann.columns", MakeGrassmann(rows, columns));
  }
  return absl::InvalidArgumentError("is no known manifold");
}

CurvedValues DescribeValues(const Curved& curved) {
  using Rounding = CurvedValues::Rounding;
  switch (curved.kind) {
    case Curved::Kind::kSphere:
      return {"unit vector"};
    case Curved::Kind::kTorus:
      return {"list of angles", 0, Rounding::kAny};
    case Curved::Kind::kRotation:
      return {"rotation matrix", curved.rows};
    case Curved::Kind::kRigidMotion:
      return {"rigid motion", curved.rows + 1};
    case Curved::Kind::kSpd:
      return {"symmetric positive definite matrix", curved.rows, Rounding::kRelative};
    case Curved::Kind::kFixedRank:
      return {"matrix of the declared rank", curved.columns, Rounding::kRelative};
    case Curved::Kind::kStiefel:
    case Curved::Kind::kGrassmann:
      return {"matrix with orthonormal columns", curved.columns};
  }
  return {};
}

}  // namespace natgrad
