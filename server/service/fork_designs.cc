#include "server/service/fork_designs.h"

#include <algorithm>
#include <optional>

#include "base/status_macros.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// As many as a batch of results has. It was not tuned.
constexpr size_t kMaxDesignsInForkBatch = 1'000;

}  // namespace

absl::Status ForkDesigns::EnqueueMissing() {
  std::span<const DesignCopy> remaining = judge_.designs();
  while (!remaining.empty()) {
    NATGRAD_RETURN_IF_ERROR(stop_check_());
    NATGRAD_RETURN_IF_ERROR(ReadNewTrials());
    const size_t size = std::min(remaining.size(), kMaxDesignsInForkBatch);
    NATGRAD_ASSIGN_OR_RETURN(const bool done, TryEnqueue(remaining.first(size)));
    if (done) remaining = remaining.subspan(size);
  }
  return absl::OkStatus();
}

absl::Status ForkDesigns::ReadNewTrials() {
  return history_.VisitTrials(last_read_id_, [this](const v1::Trial& trial) -> absl::Status {
    last_read_id_ = trial.id();
    if (++read_count_ % kMaxPageSize == 0) NATGRAD_RETURN_IF_ERROR(stop_check_());
    if (!trial.enqueued()) return absl::OkStatus();
    NATGRAD_ASSIGN_OR_RETURN(const uint64_t point_hash, judge_.HashOfPoint(trial));
    ++present_[point_hash];
    return absl::OkStatus();
  });
}

absl::StatusOr<bool> ForkDesigns::TryEnqueue(std::span<const DesignCopy> batch) {
  v1::EnqueueTrialsRequest request;
  for (const DesignCopy& copy : batch) {
    if (present_[copy.point_hash] < copy.occurrence) *request.add_designs() = copy.design;
  }
  int64_t added = 0;
  if (!request.designs().empty()) {
    std::optional<v1::EnqueueTrialsResponse> response;
    NATGRAD_RETURN_IF_ERROR(with_lock_([&](Session& session) -> absl::Status {
      if (session.trial_count() < read_count_) {
        return absl::UnavailableError("the new session has lost trials");
      }
      // Without noise, the session itself leaves out a point that somebody has added meanwhile.
      if (judge_.noisy() && session.trial_count() > read_count_) return absl::OkStatus();
      NATGRAD_ASSIGN_OR_RETURN(response, session.Enqueue(request));
      return absl::OkStatus();
    }));
    if (!response) return false;
    added = std::ranges::count(response->acknowledgements(), false, &v1::Acknowledgement::repeated);
  }
  enqueued_ += added;
  already_present_ += std::ssize(batch) - added;
  return true;
}

}  // namespace natgrad::server
