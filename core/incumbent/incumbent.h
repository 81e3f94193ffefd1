// The best result so far.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/incumbent/pooled_results.h"
#include "core/outcome.h"
#include "core/space/space.h"

namespace natgrad {

class Archive;

// Only feasible outcomes count, and ties go to the lower id.
//
// Under noise, results at one point are pooled, and the point is feasible if most of them are.
// Points are compared by an upper confidence bound on their mean, so a lucky draw does not beat a
// point that has been measured well. A single draw does not count at all if a repeated point has
// given a lower one, which guards against noise with heavy tails. Three things outrank the bound:
// - If the constraints are noisy too, points that have proved to keep them come first.
// - If evaluations fail at random, points whose repeats have mostly worked come first.
// - A point whose repeats have confirmed the target comes before all others.
class Incumbent {
 public:
  // Past this many points, the less promising half is forgotten.
  static constexpr int kMaxPooledPoints = 8192;

  // The fewest repeats that can confirm a target.
  static constexpr int kLeastTargetRepeats = 3;
  // So many feasible repeats in a row prove that a point keeps noisy constraints.
  static constexpr int kReliabilityRepeats = 8;

  // See PooledResults for the fields.
  struct Best {
    int64_t id = 0;
    double value = 0;
    std::optional<double> standard_error = {};
    int results = 0;
    int feasible_results = 0;
  };

  explicit Incumbent(bool noisy) : noisy_(noisy) {}

  void Observe(int64_t id, const Point& point, const Outcome& outcome);

  std::optional<Best> best() const;

  // The rest is for noisy problems only.

  // Up to `count` points that have a value, the best first and the infeasible ones last.
  std::vector<Best> Leaders(size_t count) const;

  // By the point's StableHash. Null if it has no result or is forgotten.
  const PooledResults* Find(uint64_t hash) const;

  // Whether a point that was feasible once may break a constraint or fail the next time.
  bool feasibility_is_uncertain() const { return constraints_are_uncertain() || failures_vary_; }

  void SetTarget(std::optional<double> target);
  std::optional<double> target() const { return target_; }

  // Whether the results so far meet the target, so that more repeats could confirm it.
  bool MayMeetTarget(const PooledResults& pool) const;

  // Once true it stays so while the best point is feasible and its mean meets the target. Late
  // results that merely weaken the evidence do not start a stopped session again.
  bool target_is_confirmed() const { return confirmed_.has_value(); }

  void Transfer(Archive& archive);

 private:
  // Means are compared only within a class. Without uncertain feasibility, every feasible point is
  // of the first.
  enum class Feasibility : uint8_t { kProved, kLikely, kPlausible, kPossible, kUnlikely };

  // The class, the number of values, the mean and the id.
  using Rank = std::tuple<Feasibility, int64_t, double, int64_t>;
  using Ranking = std::map<Rank, PooledResults>;

  // Whether one point has given different constraints, and some result has broken one.
  bool constraints_are_uncertain() const { return constraints_vary_ && any_infeasible_; }

  Feasibility FeasibilityOf(const PooledResults& pool) const;
  Rank RankOf(const PooledResults& pool) const;
  Ranking::const_iterator FirstOf(const Ranking& ranking) const;
  bool Displaces(const PooledResults& challenger, const PooledResults& holder) const;

  void NoteVariation(const PooledResults& pool, const Outcome& outcome);
  void NoteFailures(const PooledResults& pool);
  double HalfNoiseNearTarget() const;
  bool ConfirmsTarget(const PooledResults& pool) const;
  void JudgeForTarget(uint64_t hash, const PooledResults& pool);

  void ForgetWorseHalf();
  void RebuildRanking();

  bool noisy_;
  int64_t points_seen_ = 0;
  std::optional<double> least_repeated_draw_;
  // By the point's hash. Without noise, only the best.
  absl::flat_hash_map<uint64_t, PooledResults> pools_;
  Ranking ranking_;  // Those that have a value.

  // Whether two results at one point have differed in this.
  bool values_vary_ = false;
  bool constraints_vary_ = false;
  bool any_infeasible_ = false;

  // These follow from `pools_`, and are not saved.
  bool any_failed_ = false;
  bool failures_vary_ = false;  // Whether one point has both failed and given a value.

  std::optional<double> target_;
  // For the last repeats at points whose first value met the target: half the distance from the
  // mean before them.
  std::deque<double> half_differences_;
  std::optional<uint64_t> confirmed_;  // The hash of the point that has confirmed it.
};

}  // namespace natgrad
