// Queues in a fork's new session those designs of the source that have no result yet.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "server/records/history.h"
#include "server/service/fork_judge.h"
#include "server/service/fork_target.h"
#include "server/service/stop_check.h"

namespace natgrad::server {

// A design is already present if the new session has an enqueued trial at its point, whatever has
// become of that trial. So a repeated fork queues nothing twice. In a noisy session each design is
// one draw, and needs a trial of its own. Not safe for concurrent use, but several may work on one
// session at once.
class ForkDesigns {
 public:
  // `history` and `with_lock` are those of the new session. The judge must outlive this object.
  ForkDesigns(History history, const ForkJudge& judge, ForkTarget::WithLock with_lock,
              StopCheck stop_check)
      : history_(history),
        judge_(judge),
        with_lock_(std::move(with_lock)),
        stop_check_(std::move(stop_check)) {}

  // Queues the judge's designs that are missing, in their order.
  absl::Status EnqueueMissing();

  int64_t enqueued() const { return enqueued_; }
  int64_t already_present() const { return already_present_; }

 private:
  // Counts the enqueued ones among the trials that the new session has gained since the last call.
  absl::Status ReadNewTrials();
  // Returns false, and adds nothing, if a trial that was not read yet might be one of the designs.
  absl::StatusOr<bool> TryEnqueue(std::span<const DesignCopy> batch);

  History history_;
  const ForkJudge& judge_;
  ForkTarget::WithLock with_lock_;
  StopCheck stop_check_;

  int64_t read_count_ = 0;
  int64_t last_read_id_ = 0;
  // How many enqueued trials the new session has at each point, by the point's hash.
  absl::flat_hash_map<uint64_t, int64_t> present_;

  int64_t enqueued_ = 0;
  int64_t already_present_ = 0;
};

}  // namespace natgrad::server
