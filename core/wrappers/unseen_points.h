#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/space/rounding_grid.h"
#include "core/space/space.h"
#include "core/support/random.h"

namespace natgrad {

class Archive;

// Finds points that are not taken. A search tries a bounded number of random points. In a discrete
// space it then continues one sweep through the space, which passes each point once in all.
class UnseenPoints {
 public:
  using IsTaken = absl::FunctionRef<bool(const Point&)>;

  UnseenPoints(Space space, RoundingGrids grids, uint64_t seed);

  // Prefers points close to `near`, if given. Nothing means that every point is taken, or in a
  // space that is not discrete, nearly every one. The caller takes the point that it gets.
  std::optional<Point> Find(const std::optional<Point>& near, IsTaken is_taken);

  // For a point that is no longer taken. It must be given if the space's points can be counted.
  void Release(std::optional<Point> point);

  // Whether Find has run out of points.
  bool spent() const { return drawn_in_vain_ || (swept_ == point_count_ && released_.empty()); }

  void Transfer(Archive& archive);

 private:
  void StepAside(Point& point);
  double OtherLevel(const Variable& variable, double value);
  double NearbyValue(int position, double value);
  std::optional<Point> Sweep(IsTaken is_taken);
  Point PointAt(int64_t index) const;

  Space space_;
  RoundingGrids grids_;
  int64_t point_count_;
  Random random_;
  int64_t swept_ = 0;
  std::vector<Point> released_;  // The sweep may have passed these.
  bool drawn_in_vain_ = false;   // In a space that has no sweep.
};

}  // namespace natgrad
