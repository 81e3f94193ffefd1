// The measurements of one run, in bounded memory.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/stopping/referee.h"

namespace natgrad::stopping {

// Of a long curve it keeps every second, fourth, eighth ... finite measurement, and the last. So
// runs that report at the same steps keep the same steps, and can be compared exactly.
class Curve {
 public:
  static constexpr int kMaxKnots = 128;

  // Passes over a measurement whose step is not finite, or not above the last.
  void Add(Measurement measurement);

  // The finite measurements that are kept, by rising step.
  std::span<const Measurement> knots() const { return knots_; }

  // The latest measurement, finite or not. The curve must have one.
  const Measurement& last() const { return last_; }
  int64_t count() const { return count_; }

  // How much of the curve lies before `step`, from 0 to 1. Steps need not be counted from zero.
  double ShareBefore(double step) const;

  // Whether there are knots on both sides of `step`, or at it.
  bool Covers(double step) const;

  // Interpolates linearly, and is constant beyond the knots. There must be a knot.
  double ValueAt(double step) const;

  // Counts of measurements that are not finite: before the first finite one, in the longest gap
  // between two finite ones, and since the last finite one.
  int64_t warm_up() const { return warm_up_; }
  int64_t longest_gap() const { return longest_gap_; }
  int64_t open_gap() const { return open_gap_; }

 private:
  void AddKnot(Measurement measurement);

  std::vector<Measurement> knots_;
  Measurement last_;
  double origin_ = 0;  // One interval before the first step, but not below zero.
  int64_t count_ = 0;
  int64_t finite_count_ = 0;
  int64_t stride_ = 1;  // Finite measurements from one knot to the next.
  int64_t warm_up_ = 0;
  int64_t longest_gap_ = 0;
  int64_t open_gap_ = 0;
};

}  // namespace natgrad::stopping
