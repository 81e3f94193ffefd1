// An ask whose points need a long computation (a "plan") visits its session more than once. It
// computes between two visits, while it holds neither the session's lock nor a transaction.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "natgrad/v1/service.pb.h"
#include "server/session/search/search.h"

namespace natgrad::server {

// Lets the asks of one session on one server compute one after another, since each plan must know
// of the points of the last. Safe for concurrent use.
class PlanningQueue {
 private:
  friend class PendingAsk;

  std::mutex mutex_;
  std::atomic<bool> computing_ = false;  // True from Prepare until the plan is adopted or given up.
};

// The state that an ask keeps from one visit to the next. It stays on the thread of its call.
class PendingAsk {
 public:
  // What an ask does after its visit has taken in its results.
  enum class Next : uint8_t {
    kLease,  // The search can propose without a long computation.
    kWork,   // Call Work, and visit again.
    kRefuse  // Too many asks are waiting, so this one gets no trial.
  };

  PendingAsk() = default;
  PendingAsk(const PendingAsk&) = delete;
  PendingAsk& operator=(const PendingAsk&) = delete;
  ~PendingAsk() { ReleasePlanningLock(); }

  // Call this under the session's lock, for an ask that needs `proposals` new points. It gives the
  // search the plan that Work has computed, unless another proposal has come between. After kLease
  // the points must be proposed before the lock is released.
  Next Visit(Search& search, int proposals, const std::shared_ptr<PlanningQueue>& queue);

  // Call this outside the session's lock. It computes the plan, or waits until other asks have
  // computed theirs.
  void Work();

  // The answer so far, which has the acknowledgements. Unset before the results are taken in.
  std::optional<v1::TellAndAskResponse> told;
  // The uid of the session that took in the results, which later visits must find again.
  std::string session_uid;

 private:
  void ReleasePlanningLock();

  std::shared_ptr<PlanningQueue> queue_;  // Set once the ask has joined it.
  std::unique_lock<std::mutex> planning_lock_;
  Preparation preparation_;
  Search::PlanBasis basis_;
  std::optional<std::string> plan_;
  int outdated_plans_ = 0;
};

}  // namespace natgrad::server
