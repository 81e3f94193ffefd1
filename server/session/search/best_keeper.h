// Keeps a session's best trial, and reports it in the API's terms.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/incumbent/incumbent.h"
#include "server/records/records.pb.h"
#include "server/spec/goal.h"

namespace natgrad::server {

// The one place that knows what "best" means for a session: today, the incumbent of its single
// objective. It takes outcomes in the optimizer's terms, and returns values in the user's own sign.
class BestKeeper {
 public:
  // The goal must outlive the keeper.
  BestKeeper(const Goal& goal, bool noisy) : goal_(&goal), noisy_(noisy), incumbent_(noisy) {}

  void Observe(int64_t trial_id, const Point& point, const Outcome& outcome) {
    incumbent_.Observe(trial_id, point, outcome);
  }

  // The value to minimize that the repeats of a noisy session must confirm.
  std::optional<double> target() const { return incumbent_.target(); }
  void SetTarget(std::optional<double> target) { incumbent_.SetTarget(target); }

  // Returns nothing until a trial is feasible. Under noise the value pools all results at its
  // point.
  std::optional<v1::Estimate> Best() const;

  // Returns up to `count` points of a noisy session, the best first. Without noise there are none,
  // since the stored trials can be ranked by their own values.
  std::vector<v1::Estimate> Leaders(size_t count) const;

  // Writes the best trial into `status`, and whether repeats have confirmed the target.
  void Report(storage::SessionStatus& status) const;

  void Transfer(Archive& archive) { incumbent_.Transfer(archive); }

 private:
  v1::Estimate ToEstimate(const Incumbent::Best& best) const;

  const Goal* goal_;
  bool noisy_;
  Incumbent incumbent_;
};

}  // namespace natgrad::server
