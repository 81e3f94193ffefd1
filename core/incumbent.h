// The best result so far.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "core/outcome.h"
#include "core/space/space.h"

namespace natgrad {

class Archive;

// Only feasible outcomes count, and ties go to the lower id.
//
// Under noise, results at one point are pooled: the value is their mean and the id their lowest.
// Points are compared by an upper confidence bound, so a lucky draw does not beat a point that has
// been measured well. A single draw does not count at all if a repeated point has given a lower
// one, which guards against noise with heavy tails. A point is feasible if most of its results are.
class Incumbent {
 public:
  // Past this many points, the less promising half is forgotten.
  static constexpr int kMaxPooledPoints = 8192;

  struct Best {
    int64_t id;
    double value;
  };

  explicit Incumbent(bool noisy) : noisy_(noisy) {}

  void Observe(int64_t id, const Point& point, const Outcome& outcome);

  std::optional<Best> best() const;

  void Transfer(Archive& archive);

 private:
  struct Pool {
    void Add(int64_t result_id, double value);
    bool feasible() const { return count > rejected; }
    void Transfer(Archive& archive);

    int64_t id = INT64_MAX;
    int32_t count = 0;     // Of the feasible results, which alone are pooled.
    int32_t rejected = 0;  // The others.
    double mean = 0;
    double half_deviation = 0;  // Half the draws' standard deviation, which cannot overflow.
  };

  // Count, mean and id.
  using Rank = std::tuple<int64_t, double, int64_t>;

  static Rank RankOf(const Pool& pool) { return {pool.count, pool.mean, pool.id}; }

  bool Displaces(const Pool& challenger, const Pool& holder) const;
  void ForgetWorseHalf();
  void RebuildRanking();

  bool noisy_;
  int64_t points_seen_ = 0;
  std::optional<double> least_repeated_draw_;
  absl::flat_hash_map<uint64_t, Pool> pools_;  // By the point's hash. Without noise, only the best.
  std::map<Rank, Pool> ranking_;               // Those that are feasible.
};

}  // namespace natgrad
