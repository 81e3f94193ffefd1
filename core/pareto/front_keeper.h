// Keeps the Pareto front of a problem with several objectives, as the Incumbent keeps the best
// point of a problem with one. All objectives are minimized.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/outcome.h"
#include "core/pareto/dominance.h"
#include "core/space/space.h"

namespace natgrad {

class Archive;
class KeptFront;

// A feasible result that no other dominates. Under noise, it stands for all results at one point.
struct FrontMember {
  int64_t id = 0;               // Under noise, the lowest id of a feasible result at the point.
  Values values;                // Under noise, the means.
  Values standard_errors = {};  // Of the means. Empty if the point has only one value.
  int results = 1;
  int feasible_results = 1;
  // How many results had come with this one. Under noise, with the first at the point.
  int64_t arrival = 0;
};

// A result that has left the front, or under noise, a feasible point that is not on it today.
struct FormerMember {
  Values values;
  int64_t arrival = 0;
};

// A front at one moment. It shares nothing with its keeper, so it can be summarized
// (front_summary.h) while the keeper goes on.
struct FrontCopy {
  Values thresholds;
  std::vector<FrontMember> members;               // In the order of FrontKeeper::Members.
  std::vector<FormerMember> former_members = {};  // At most a fixed number, in no particular order.
  int64_t results = 0;                            // Including failed and infeasible ones.
};

// Without noise, the front holds every feasible result that no other dominates, including equal
// ones and those beyond the thresholds.
//
// Under noise, the results at each point are pooled, and a point is feasible if most of its results
// are. The front is that of the feasible points' means, so a member whose mean worsens lets the
// points that it dominated back in.
class FrontKeeper {
 public:
  // `thresholds` are as in Problem: one for each objective, and infinite where there is none.
  FrontKeeper(Values thresholds, bool noisy);
  FrontKeeper(FrontKeeper&&) noexcept;
  FrontKeeper& operator=(FrontKeeper&&) noexcept;
  ~FrontKeeper();

  // Takes every result, also a failed or infeasible one. Ids must differ, and may come in any
  // order. Returns whether the result is a gain: it enters the front, equals no member, and either
  // is within the thresholds or no member is. Under noise, a repeat of a member is no gain.
  bool Observe(int64_t id, const Point& point, const Outcome& outcome);

  // The number of members, and the first of them. Both take constant time.
  int64_t size() const;
  std::optional<FrontMember> first() const;

  // The first `count` members, ordered by the first objective, then by the next, and last by id.
  std::vector<FrontMember> Members(size_t count = SIZE_MAX) const;

  FrontCopy Copy() const;

  // Restoring needs a newly made keeper with the same arguments.
  void Transfer(Archive& archive);

 private:
  std::unique_ptr<KeptFront> front_;
};

}  // namespace natgrad
