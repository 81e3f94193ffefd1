// The points that may be handed out: those that lie in the space, keep its rules, lie on the
// rounding grids, and are canonical (core/space/formulas/conditions.h).
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/space/rounding_grid.h"
#include "core/space/space.h"

namespace natgrad {

class Random;

// What it costs to give the variable at a position of a point another value. It may be negative.
using ChangeCost = std::function<double(int position, double value)>;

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

  // Returns an allowed point with the first guesses, as far as a point with them can be found.
  Point InitialOrSample(Random& random) const;

  // An allowed point far from the rules' boundaries, from which a search can start.
  const Point& center() const;

  // Mends the rules by the changes that cost least, and keeps the variable at `held` as it is,
  // unless that one is inactive. So a local search can turn a flip into a swap. Returns nothing if
  // it finds no allowed point.
  std::optional<Point> MendAround(Point point, int held, const ChangeCost& cost,
                                  Random& random) const;

  // The number of allowed points, if the space is discrete and they can be counted quickly.
  std::optional<int64_t> count() const;

  enum class SweepEnd : uint8_t { kStopped, kCompleted, kGaveUp };

  // Visits the allowed points of a discrete space in a fixed order, from the one behind `after`,
  // until `stop` returns true. It gives up if the next point takes too much work to find.
  SweepEnd Sweep(const std::optional<Point>& after,
                 absl::FunctionRef<bool(const Point&)> stop) const;

 private:
  struct Region;

  explicit AllowedPoints(std::shared_ptr<const Region> region) : region_(std::move(region)) {}

  std::shared_ptr<const Region> region_;
};

}  // namespace natgrad
