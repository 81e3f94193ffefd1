// Finds untried points for WithDistinctPoints, when the algorithm keeps proposing known ones.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/problem.h"
#include "core/support/random.h"

namespace natgrad {

class Archive;
struct RuleGroup;

// A search first walks away from a given point, and then draws a bounded number of random points.
// In a discrete space it finally continues a "sweep": one enumeration of the whole space, shared by
// all searches, which finds a free point if there is any. All of its points are allowed.
class UnseenPoints {
 public:
  using IsTaken = absl::FunctionRef<bool(const Point&)>;

  UnseenPoints(const Problem& problem, uint64_t seed);

  // The number of allowed points, or INT64_MAX if it is unknown. With rules or conditions, it may
  // become known only when the sweep ends.
  int64_t point_count() const { return point_count_; }

  // Whether Release needs the point.
  bool needs_released_points() const {
    return point_count_ < INT64_MAX || (allowed_ && space_.discrete());
  }

  // Returns a point that is not taken, close to `near` if possible. The caller must then take that
  // point. Returns nothing if every point is taken, or if it gives up because nearly every point
  // is.
  std::optional<Point> Find(const std::optional<Point>& near, IsTaken is_taken);

  // Reports that a point is no longer taken.
  void Release(std::optional<Point> point);

  // Whether Find has run out of points.
  bool has_run_out() const {
    return draws_failed_ || (swept_ == point_count_ && released_.empty());
  }

  // Whether Find has run out although there may be untried points.
  bool has_given_up() const { return draws_failed_; }

  void Transfer(Archive& archive);

 private:
  std::optional<Point> WalkFrom(Point point, IsTaken is_taken);
  std::optional<Point> Draw(int draws, IsTaken is_taken);
  void DrawInactiveVariables(const RuleGroup& whole_space, Point& point);
  void ChangeOneVariable(Point& point);
  double OtherLevel(const Variable& variable, double value);
  double NearbyValue(int position, double value);
  std::optional<Point> Sweep(IsTaken is_taken);
  std::optional<Point> SweepAllowed(IsTaken is_taken);
  Point PointAt(int64_t index) const;

  Space space_;
  RoundingGrids grids_;
  std::optional<AllowedPoints> allowed_;
  int64_t point_count_;
  Random random_;
  int64_t swept_ = 0;                // The number of points that the sweep has passed.
  std::optional<Point> last_swept_;  // Used only with `allowed_`.
  // Points that were released after the sweep may have passed them.
  std::vector<Point> released_;
  // Whether all random draws were taken, in a space that has no sweep or whose sweep gave up.
  bool draws_failed_ = false;
};

}  // namespace natgrad
