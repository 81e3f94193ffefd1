// The incumbent: the best point found so far. Under noise, this also decides whether a point has
// confirmed the target.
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

// Without noise, the incumbent is the feasible result with the least value. Ties go to the lower
// id.
//
// Under noise, the results at each point are pooled (pooled_results.h), and a point counts as
// feasible if most of its results are. Points are compared by an upper confidence bound on their
// mean, so a lucky draw does not beat a point that has been measured well. As a guard against
// heavy-tailed noise, a point with one result loses to a well-measured one if any repeated point
// has ever drawn a lower value. Three rules take precedence over the bound:
// - If the constraints are noisy too, points that have proved to satisfy them come first.
// - If evaluations fail at random, points whose repeats have mostly succeeded come first.
// - A point whose repeats have confirmed the target comes before all others.
class Incumbent {
 public:
  // A memory limit. Past this many points, the less promising half is forgotten.
  static constexpr int kMaxPooledPoints = 8192;

  // The fewest repeats that can confirm a target.
  static constexpr int kLeastTargetRepeats = 3;
  // This many feasible repeats in a row count as proof that a point satisfies noisy constraints. A
  // point that violates them half of the time passes with a probability of 1 in 256.
  static constexpr int kReliabilityRepeats = 8;

  // A summary of one point's results. `value` is their mean, and PooledResults documents the rest.
  struct Best {
    int64_t id = 0;
    double value = 0;
    std::optional<double> standard_error = {};
    int results = 0;
    int feasible_results = 0;
  };

  explicit Incumbent(bool noisy) : noisy_(noisy) {}

  void Observe(int64_t id, const Point& point, const Outcome& outcome);

  // The incumbent, or nothing while no point is feasible.
  std::optional<Best> best() const;

  // The remaining methods are for noisy problems only.

  // Up to `count` points that have a value, the best first and the infeasible ones last.
  std::vector<Best> Leaders(size_t count) const;

  // The results at the point with this StableHash. Null if it has none, or has been forgotten.
  const PooledResults* Find(uint64_t hash) const;

  // Whether a point that was feasible once may break a constraint or fail the next time.
  bool feasibility_is_uncertain() const { return constraints_are_uncertain() || failures_vary_; }

  void SetTarget(std::optional<double> target);
  std::optional<double> target() const { return target_; }

  // Whether a point's results so far meet the target, so that more repeats could confirm it.
  bool MayMeetTarget(const PooledResults& pool) const;

  // Whether a point's repeats have shown that its expected value meets the target. This stays true
  // while that point is feasible and its mean meets the target, so late results that merely weaken
  // the evidence do not restart a stopped session.
  bool target_is_confirmed() const { return confirmed_.has_value(); }

  void Transfer(Archive& archive);

 private:
  // How sure it is that a point is feasible, surest first. Means are compared only within one
  // class. Unless feasibility is uncertain, every feasible point is kProved.
  enum class Feasibility : uint8_t { kProved, kLikely, kPlausible, kPossible, kUnlikely };

  // The sort key of a point: its class, its number of values, its mean and its id.
  using Rank = std::tuple<Feasibility, int64_t, double, int64_t>;
  using Ranking = std::map<Rank, PooledResults>;

  // Whether the constraints are noisy and matter: they have differed between results at one point,
  // and some result has violated one.
  bool constraints_are_uncertain() const { return constraints_vary_ && any_infeasible_; }

  Feasibility FeasibilityOf(const PooledResults& pool) const;
  Rank RankOf(const PooledResults& pool) const;
  Ranking::const_iterator FindBest(const Ranking& ranking) const;
  bool Displaces(const PooledResults& challenger, const PooledResults& holder) const;

  void NoteVariation(const PooledResults& pool, const Outcome& outcome);
  void NoteFailures(const PooledResults& pool);
  double HalfNoiseNearTarget() const;
  bool ConfirmsTarget(const PooledResults& pool) const;
  void UpdateConfirmation(uint64_t hash, const PooledResults& pool);

  void ForgetWorseHalf();
  void RebuildRanking();

  bool noisy_;
  int64_t points_seen_ = 0;  // The points that have had a feasible result.
  // The least feasible value drawn at any point that has been repeated.
  std::optional<double> least_repeated_draw_;
  // The results by their point's hash. Without noise this holds only the incumbent.
  absl::flat_hash_map<uint64_t, PooledResults> pools_;
  Ranking ranking_;  // The pools that have at least one value.

  // Whether two results at one point have differed in their value, and in their constraints.
  bool values_vary_ = false;
  bool constraints_vary_ = false;
  bool any_infeasible_ = false;

  // These two are derived from `pools_`, and are not saved.
  bool any_failed_ = false;
  bool failures_vary_ = false;  // Whether one point has both failed and given a value.

  std::optional<double> target_;
  // A sample of the noise near the target. For each recent repeat of a point whose first value met
  // the target, half the distance between the new value and the earlier mean.
  std::deque<double> half_differences_;
  // The hash of the point that has confirmed the target.
  std::optional<uint64_t> confirmed_;
};

}  // namespace natgrad
