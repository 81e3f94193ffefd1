// The points that may be handed out: those that lie in the space, keep its rules, lie on the
// rounding grids, and are canonical (core/space/conditions.h).
#pragma once

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "core/space/rounding_grid.h"
#include "core/space/space.h"

namespace natgrad {

class Random;

// Immutable, cheap to copy, and safe for concurrent use.
class AllowedPoints {
 public:
  // Refuses rules that no point can meet, and names them in the field "rules".
  static absl::StatusOr<AllowedPoints> Create(const Space& space, const RoundingGrids& grids,
                                              uint64_t seed);

  // Whether the space has neither rules, mixtures nor conditions, so that only bounds and grids
  // matter.
  bool is_box() const;

  bool Contains(const Point& point) const;

  // Returns an allowed point near a point of the space, by distances in the variables' scales. A
  // point that is allowed stays exactly as it is. It never fails: at worst it returns a point that
  // Create has found.
  Point Nearest(Point point, Random& random) const;

  // Returns an allowed point. Its distribution is close to Space::Sample's, given the rules.
  Point Sample(Random& random) const;

  // An allowed point far from the rules' boundaries, from which a search can start.
  const Point& center() const;

 private:
  struct Region;

  explicit AllowedPoints(std::shared_ptr<const Region> region) : region_(std::move(region)) {}

  std::shared_ptr<const Region> region_;
};

}  // namespace natgrad
