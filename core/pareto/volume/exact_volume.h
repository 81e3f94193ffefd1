// The exact volume of a union of boxes, each of which spans from its own corner up to one common
// reference point.
//
// The volume is swept along the last axis. Its cross-section grows with each corner that the sweep
// passes, and that growth is the corner's own box less a smaller union of one dimension fewer. This
// is the WFG algorithm (While, Bradstreet and Barone, 2012) with slicing. With two and three axes
// it comes down to the usual sweeps, which take O(n log n) time.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"

namespace natgrad {

// Coordinates are only ever compared and subtracted. A product of six differences of doubles can
// neither overflow nor underflow this type, so no scaling is needed.
using WideVolume = long double;
static_assert(std::numeric_limits<WideVolume>::max_exponent >= 16384);

inline WideVolume WideLength(double from, double to) { return WideVolume{to} - from; }

template <size_t kAxes>
using BoxCorner = std::array<double, kAxes>;

// Counts work in steps, so that a limit on it does not depend on the clock. A step is one look at
// one corner. Once the steps are used up, the functions below return early with meaningless
// volumes.
class VolumeWork {
 public:
  explicit VolumeWork(int64_t steps = INT64_MAX) : left_(steps) {}

  void Spend(size_t steps) { left_ -= static_cast<int64_t>(steps); }
  bool used_up() const { return left_ < 0; }

 private:
  int64_t left_;
};

// Every corner must be below the reference point on every axis.
template <size_t kAxes>
WideVolume UnionVolume(std::vector<BoxCorner<kAxes>> corners, const BoxCorner<kAxes>& reference,
                       VolumeWork& work);

// The volume of the box at `added` that no box of `others` covers. Nothing if one of them covers it
// all. `added` must be below the reference point, but the others may be anywhere.
template <size_t kAxes, typename Corners>
std::optional<WideVolume> UncoveredVolume(const Corners& others, const BoxCorner<kAxes>& added,
                                          BoxCorner<kAxes> reference, VolumeWork& work) {
  work.Spend(others.size());
  // A corner that is worse on one axis alone cuts the box off there. This leaves few that reach
  // into the box, and little to cancel in the subtraction.
  for (const auto& other : others) {
    int worse_axes = 0;
    size_t worse_axis = 0;
#pragma GCC unroll 6
    for (size_t axis = 0; axis < kAxes; ++axis) {
      const bool worse = other[axis] > added[axis];
      worse_axes += worse;
      worse_axis += worse * axis;
    }
    if (worse_axes == 0) return std::nullopt;
    if (worse_axes == 1) reference[worse_axis] = std::min(reference[worse_axis], other[worse_axis]);
  }
  std::vector<BoxCorner<kAxes>> overlaps;
  for (const auto& other : others) {
    bool inside = true;
#pragma GCC unroll 6
    for (size_t axis = 0; axis < kAxes; ++axis) inside &= other[axis] < reference[axis];
    if (!inside) continue;
    BoxCorner<kAxes>& overlap = overlaps.emplace_back();
    for (size_t axis = 0; axis < kAxes; ++axis) overlap[axis] = std::max(other[axis], added[axis]);
  }
  WideVolume box = 1;
  for (size_t axis = 0; axis < kAxes; ++axis) box *= WideLength(added[axis], reference[axis]);
  return std::max<WideVolume>(box - UnionVolume(std::move(overlaps), reference, work), 0);
}

// A union to which boxes are added one by one.
template <size_t kAxes>
class GrowingUnion {
 public:
  explicit GrowingUnion(const BoxCorner<kAxes>& reference) : reference_(reference) {}

  // Returns the volume gained. `added` must be below the reference point.
  WideVolume Add(const BoxCorner<kAxes>& added, VolumeWork& work) {
    const std::optional<WideVolume> gain = UncoveredVolume(corners_, added, reference_, work);
    if (!gain) return 0;
    std::erase_if(corners_, [&](const BoxCorner<kAxes>& corner) {
      bool covered = true;
#pragma GCC unroll 6
      for (size_t axis = 0; axis < kAxes; ++axis) covered &= added[axis] <= corner[axis];
      return covered;
    });
    corners_.push_back(added);
    return *gain;
  }

 private:
  BoxCorner<kAxes> reference_;
  std::vector<BoxCorner<kAxes>> corners_;  // None of them covers another.
};

template <>
class GrowingUnion<1> {
 public:
  explicit GrowingUnion(const BoxCorner<1>& reference) : least_(reference[0]) {}

  WideVolume Add(const BoxCorner<1>& added, VolumeWork& /*work*/) {
    return added[0] < least_ ? WideLength(added[0], std::exchange(least_, added[0])) : 0;
  }

 private:
  double least_;
};

// In a plane, the corners form a staircase that falls to the right.
template <>
class GrowingUnion<2> {
 public:
  explicit GrowingUnion(const BoxCorner<2>& reference) : reference_(reference) {}

  WideVolume Add(const BoxCorner<2>& added, VolumeWork& /*work*/) {
    const auto [x, y] = added;
    auto step = heights_.lower_bound(x);
    double ceiling = step == heights_.begin() ? reference_[1] : std::prev(step)->second;
    if (ceiling <= y || (step != heights_.end() && step->first == x && step->second <= y)) return 0;
    WideVolume gain = 0;
    double left = x;
    for (; step != heights_.end() && step->second >= y; step = heights_.erase(step)) {
      gain += WideLength(left, step->first) * WideLength(y, ceiling);
      left = step->first;
      ceiling = step->second;
    }
    const double right = step == heights_.end() ? reference_[0] : step->first;
    heights_.emplace_hint(step, x, y);
    return gain + WideLength(left, right) * WideLength(y, ceiling);
  }

 private:
  BoxCorner<2> reference_;
  absl::btree_map<double, double> heights_;  // The second coordinate by the first.
};

template <size_t kAxes>
WideVolume UnionVolume(std::vector<BoxCorner<kAxes>> corners, const BoxCorner<kAxes>& reference,
                       VolumeWork& work) {
  // Measured: sorting a corner and sweeping over it take about as long as this many looks at one.
  constexpr size_t kSweepSteps = 12;
  if (corners.empty()) return 0;
  work.Spend(kSweepSteps * corners.size());
  // Ties are ordered too, so that a corner comes after those that cover it.
  std::ranges::sort(corners, [](const BoxCorner<kAxes>& left, const BoxCorner<kAxes>& right) {
    return left.back() != right.back() ? left.back() < right.back() : left < right;
  });
  const auto project = [](const BoxCorner<kAxes>& corner) {
    BoxCorner<kAxes - 1> projection;
    std::copy_n(corner.begin(), kAxes - 1, projection.begin());
    return projection;
  };
  GrowingUnion<kAxes - 1> section(project(reference));
  WideVolume volume = 0;
  for (const BoxCorner<kAxes>& corner : corners) {
    if (work.used_up()) break;
    volume += section.Add(project(corner), work) * WideLength(corner.back(), reference.back());
  }
  return volume;
}

}  // namespace natgrad
