// The front of a noisy problem: that of the means of the results at each point.
#pragma once

#include "absl/container/flat_hash_map.h"
#include "core/incumbent/pooled_results.h"
#include "core/pareto/archive/kept_front.h"

namespace natgrad {

// An entry's tag is its point's StableHash.
class PooledFront final : public KeptFront {
 public:
  // A memory limit on the points that are not members, as in the Incumbent. Past it, the half that
  // is furthest from the front is forgotten. A member is never forgotten.
  static constexpr size_t kMaxReservePoints = 8192;

  using KeptFront::KeptFront;

  bool Observe(int64_t id, const Point& point, const Outcome& outcome) override;
  FrontMember MemberOf(const ParetoSet::Entry& entry) const override;
  std::vector<FormerMember> CopyFormerMembers() const override;
  void Transfer(Archive& archive) override;

  // The results at the point with this hash. Null if it has none, or has been forgotten.
  const PooledResults* Find(uint64_t hash) const;

  bool IsMember(uint64_t hash) const { return members_.contains(hash); }

 private:
  struct Pool {
    void Add(int64_t id, const Outcome& outcome);
    void Transfer(Archive& archive);

    PaddedValues means = {};
    PaddedValues half_deviations = {};
    PooledResults results;  // For its id, its counts and its rule for feasibility.
    int64_t arrival = 0;
  };
  using Pools = absl::flat_hash_map<uint64_t, Pool>;

  static ParetoSet::Entry EntryOf(uint64_t hash, const Pool& pool) {
    return {pool.means, pool.results.id, hash};
  }

  bool Promote(uint64_t hash);
  void PromoteCoveredBy(const PaddedValues& former, const Pool& successor);
  void ForgetWorseHalf();

  Pools members_;
  Pools reserve_;  // The points that are infeasible or dominated.
};

}  // namespace natgrad
