#include "core/space/curved_values.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "core/manifold/factory.h"
#include "core/space/variable.h"

namespace natgrad {
namespace {

// How far a value may lie from `nearest` and still count as a rounded copy of it. Both limits leave
// room for numbers that were written with three digits.
double RoundingTolerance(CurvedValues::Rounding rounding, const Ambient& nearest) {
  if (rounding == CurvedValues::Rounding::kAny) return kInfinity;
  if (rounding == CurvedValues::Rounding::kRelative) return 0.01 * nearest.stableNorm();
  return std::max(0.01, 1e-3 * std::sqrt(nearest.size()));
}

}  // namespace

Ambient FirstGuessOrOrigin(const Space& space, const PlacedManifold& placed) {
  Ambient start = placed.manifold->Origin();
  for (int i = 0; i < start.size(); ++i) {
    start[i] = space.variable(placed.offset + i).initial().value_or(start[i]);
  }
  return start;
}

absl::StatusOr<std::vector<double>> AdmitCurved(const Curved& curved,
                                                std::span<const double> values) {
  const Ambient numbers = Ambient::Map(values.data(), std::ssize(values));
  const Ambient nearest = (*MakeManifold(curved))->Nearest(numbers);
  const double distance = Ambient(numbers - nearest).stableNorm();
  const CurvedValues expected = DescribeValues(curved);
  const double tolerance = RoundingTolerance(expected.rounding, nearest);
  if (!(distance <= tolerance)) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "is at a distance of %.3g from the nearest %s; only up to %.3g counts as rounding",
        distance, expected.name, tolerance));
  }
  return std::vector<double>(nearest.data(), nearest.data() + nearest.size());
}

}  // namespace natgrad
