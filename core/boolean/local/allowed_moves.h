// Chooses the moves of a local search on spins that have rules or conditions.
//
// A move flips one spin, and then as many others as the rules need: under "exactly k of n" it is a
// swap. There are far more such moves than spins, so trying them blindly would be slow. Instead the
// effect of each spin is estimated from the moves so far, by a Kalman filter without covariances,
// and a move is chosen by Thompson sampling from those estimates.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/allowed/allowed_points.h"
#include "core/boolean/polynomial.h"
#include "core/support/archive.h"

namespace natgrad {

class AllowedMoves {
 public:
  AllowedMoves(Space space, AllowedPoints allowed);

  SpinVector Sample(Random& random) const;
  SpinVector Nearest(const SpinVector& spins, Random& random) const;

  // Returns the spins to flip, at least one unless the space has a single allowed point.
  std::vector<int> Choose(const SpinVector& from, Random& random);

  // Learns from a move that led to `to`, and changed the value by `rise`.
  void Learn(std::span<const int> flips, const SpinVector& to, double rise);

  void Transfer(Archive& archive);

 private:
  // A draw of the rise that flipping each spin would cause.
  std::vector<double> DrawRises(const SpinVector& from, Random& random) const;
  std::optional<SpinVector> MoveAround(int spin, const Point& from, std::span<const double> rises,
                                       Random& random) const;

  Space space_;
  AllowedPoints allowed_;
  std::vector<int> spin_at_;  // For each position in a point.

  // For each spin, the estimated rise from -1 to +1, and its variance in units of `mean_square_`.
  std::vector<double> effects_;
  std::vector<double> variances_;
  // Moving means of the squares of the rises, and of the part that their estimates missed.
  double mean_square_ = 0;
  double unexplained_ = 0;
  int64_t moves_ = 0;
  uint64_t turns_ = 0;  // The first spins that were taken in turn.
  // The hashes of the points chosen lately. They are not chosen again while there are others.
  absl::flat_hash_set<uint64_t> chosen_;
};

}  // namespace natgrad
