#include "server/session/pending_ask.h"

#include <utility>

#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// Another replica may propose while this one computes, which outdates the plan. After so many
// outdated plans an ask computes under the lock, or a large ask could lose to small ones for ever.
// The count was not tuned; it trades wasted work against holding up other calls.
constexpr int kMostOutdatedPlans = 2;

}  // namespace

PendingAsk::Next PendingAsk::Visit(Search& search, int proposals,
                                   const std::shared_ptr<PlanningQueue>& queue) {
  const auto lease = [this] {
    ReleasePlanningLock();
    return Next::kLease;
  };
  if (proposals == 0) return lease();
  if (std::optional<std::string> plan = std::exchange(plan_, std::nullopt)) {
    if (search.plan_basis() == basis_) {
      search.Adopt(*std::move(plan));
      return lease();
    }
    ++outdated_plans_;
  }

  // Even a quick proposal waits while another ask computes, whose plan it would outdate.
  if (planning_lock_ || !queue->computing_) {
    preparation_ = search.Prepare(proposals);
    if (!preparation_) return lease();
  }
  if (outdated_plans_ >= kMostOutdatedPlans) {
    search.Adopt(preparation_());
    return lease();
  }
  if (!queue_) {
    if (queue.use_count() > kMaxCallsInSession) return Next::kRefuse;
    queue_ = queue;
    planning_lock_ = std::unique_lock(queue_->mutex_, std::defer_lock);
  }
  if (planning_lock_ || (preparation_ && planning_lock_.try_lock())) {
    queue_->computing_ = true;
    basis_ = search.plan_basis();
  } else {
    preparation_ = nullptr;
  }
  return Next::kWork;
}

void PendingAsk::Work() {
  if (!planning_lock_) return planning_lock_.lock();
  plan_ = std::exchange(preparation_, nullptr)();
}

void PendingAsk::ReleasePlanningLock() {
  if (!planning_lock_) return;
  queue_->computing_ = false;
  planning_lock_.unlock();
}

}  // namespace natgrad::server
