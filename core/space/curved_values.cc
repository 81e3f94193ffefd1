#include "core/space/curved_values.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "core/manifold/factory.h"
#include "core/space/variable.h"

namespace natgrad {
namespace {

struct Admission {
  const char* point_name;
  double greatest_distance;
};

Admission AdmissionNear(Curved::Kind kind, const Ambient& nearest) {
  // Both leave room for three digits in each number.
  const double absolute = std::max(0.01, 1e-3 * std::sqrt(nearest.size()));
  const double relative = 0.01 * nearest.stableNorm();
  switch (kind) {
    case Curved::Kind::kSphere:
      return {"unit vector", absolute};
    case Curved::Kind::kTorus:
      return {"list of angles", kInfinity};
    case Curved::Kind::kRotation:
      return {"rotation matrix", absolute};
    case Curved::Kind::kRigidMotion:
      return {"rigid motion", absolute};
    case Curved::Kind::kSpd:
      return {"symmetric positive definite matrix", relative};
    case Curved::Kind::kFixedRank:
      return {"matrix of the declared rank", relative};
    default:
      return {"matrix with orthonormal columns", absolute};
  }
}

}  // namespace

int MatrixColumns(const Curved& curved) {
  switch (curved.kind) {
    case Curved::Kind::kSphere:
    case Curved::Kind::kTorus:
      return 0;
    case Curved::Kind::kRotation:
    case Curved::Kind::kSpd:
      return curved.rows;
    case Curved::Kind::kRigidMotion:
      return curved.rows + 1;
    default:
      return curved.columns;
  }
}

absl::StatusOr<std::vector<double>> AdmitCurved(const Curved& curved,
                                                std::span<const double> values) {
  const Ambient numbers = Ambient::Map(values.data(), std::ssize(values));
  const Ambient nearest = (*MakeManifold(curved))->Nearest(numbers);
  const double distance = Ambient(numbers - nearest).stableNorm();
  const Admission admission = AdmissionNear(curved.kind, nearest);
  if (!(distance <= admission.greatest_distance)) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "is at a distance of %.3g from the nearest %s; only up to %.3g counts as rounding",
        distance, admission.point_name, admission.greatest_distance));
  }
  return std::vector<double>(nearest.data(), nearest.data() + nearest.size());
}

}  // namespace natgrad
