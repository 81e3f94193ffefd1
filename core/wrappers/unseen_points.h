#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/random.h"
#include "core/space/space.h"

namespace natgrad {

class Archive;

// Finds points of a discrete space that are not taken. A search tries a bounded number of random
// points and then continues one sweep through the space, which passes each point once in all.
class UnseenPoints {
 public:
  using IsTaken = absl::FunctionRef<bool(const Point&)>;

  UnseenPoints(Space space, uint64_t seed);

  // Prefers points close to `near`, if given. Nothing means that every point is taken. The caller
  // takes the point that it gets.
  std::optional<Point> Find(const std::optional<Point>& near, IsTaken is_taken);

  // For a point that is no longer taken.
  void Release(Point point);

  // Whether Find has run out of points.
  bool spent() const { return swept_ == point_count_ && released_.empty(); }

  void Transfer(Archive& archive);

 private:
  void StepAside(Point& point);
  std::optional<Point> Sweep(IsTaken is_taken);
  Point PointAt(int64_t index) const;

  Space space_;
  int64_t point_count_;
  Random random_;
  int64_t swept_ = 0;
  std::vector<Point> released_;  // The sweep may have passed these.
};

}  // namespace natgrad
