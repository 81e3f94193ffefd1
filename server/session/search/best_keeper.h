// Keeps a session's best trial or its front, and reports them in the API's terms.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/incumbent/incumbent.h"
#include "core/pareto/front_keeper.h"
#include "server/records/records.pb.h"
#include "server/spec/goal.h"

namespace natgrad::server {

// The one place that knows what "best" means for a session. With one objective, the best trial is
// the incumbent. With several, it is the first member of the front. The keeper takes outcomes in
// the optimizer's terms, and returns estimates in the user's own sign.
class BestKeeper {
 public:
  // The goal must outlive the keeper.
  BestKeeper(const Goal& goal, bool noisy);

  // Ignores an outcome that was stopped early.
  void Observe(int64_t trial_id, const Point& point, const Outcome& outcome);

  // Whether a noisy session has had a value at this point, as far as the incumbent remembers.
  bool HasValueAt(const Point& point) const;

  // The value to minimize that the repeats of a noisy session must confirm.
  std::optional<double> target() const { return incumbent_.target(); }
  void SetTarget(std::optional<double> target) { incumbent_.SetTarget(target); }

  // Returns nothing until a trial is feasible. Under noise the value pools all results at its
  // point.
  std::optional<v1::Estimate> Best() const;

  // Returns up to `count` points of a noisy session, the best first. Without noise there are none,
  // since the stored trials can be ranked by their own values. With several objectives, only the
  // first counts.
  std::vector<v1::Estimate> Leaders(size_t count) const;

  // Whether the result that was last observed improved the front. False with one objective.
  bool front_gained() const { return front_gained_; }

  // Returns the front in the optimizer's terms. With one objective, its only member is the best
  // trial, and it has no thresholds.
  FrontCopy CopyFront() const;

  // Writes the best trial and the front's size into `status`, and whether repeats have confirmed
  // the target.
  void Report(storage::SessionStatus& status) const;

  void Transfer(Archive& archive);

 private:
  v1::Estimate ToEstimate(const Incumbent::Best& best) const;
  v1::Estimate ToEstimate(const FrontMember& member) const;

  const Goal* goal_;
  bool noisy_;
  Incumbent incumbent_;               // Beside a front, it serves only Leaders.
  std::optional<FrontKeeper> front_;  // Only with several objectives.
  bool front_gained_ = false;
};

}  // namespace natgrad::server
