// Maps the unit cube onto a problem's allowed points, so that an even design stays even.
//
// A uniform point of the cube gives the distribution of Space::SampleUniformly, and a uniform point
// of each mixture's simplex. Manifolds of infinite volume have no axes, and are sampled at random.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/problem.h"

namespace natgrad {

class UnitCube {
 public:
  // Refuses a space that needs more axes than Sobol's sequence has, and names `algorithm`.
  static absl::StatusOr<UnitCube> Create(std::string_view algorithm, const Problem& problem);

  // At least 1: a space that needs no axis gets one that has no effect.
  int dimension() const { return dimension_; }

  // An estimate of the share of the cube for which PointAt returns a point.
  double yield() const { return yield_; }

  // Returns the allowed point at `unit`, which lies strictly inside the cube. A point that breaks
  // a rule gives nothing or, if too many do, a random allowed point. `index` selects the random
  // numbers.
  std::optional<Point> PointAt(std::span<const double> unit, int64_t index) const;

 private:
  explicit UnitCube(Problem problem);

  // Returns nothing if the point breaks a rule or the bounds of a mixture.
  std::optional<Point> Map(std::span<const double> unit, Random& random) const;
  double EstimateYield() const;

  Problem problem_;
  int dimension_ = 0;
  double yield_ = 1;
  bool replaces_forbidden_ = false;
};

}  // namespace natgrad
