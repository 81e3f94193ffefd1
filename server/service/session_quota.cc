#include "server/service/session_quota.h"

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace natgrad::server {
namespace {

// A count goes stale, since other replicas create sessions too. This time was not tuned; it trades
// scans against how far replicas can overshoot the limit together.
constexpr absl::Duration kLifeOfCount = absl::Seconds(2);

}  // namespace

absl::Status SessionQuota::Reserve(StoreReader& store) {
  const std::lock_guard lock(mutex_);
  const absl::Time now = clock_();
  if (at_most_ >= limit_ || absl::AbsDuration(now - counted_) > kLifeOfCount) {
    NATGRAD_ASSIGN_OR_RETURN(const int64_t stored, store.CountSessions(project_));
    at_most_ = stored + unsettled_;
    counted_ = now;
  }
  if (at_most_ >= limit_) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the project is at its limit of ", limit_,
                     " sessions; delete one, or raise --max-sessions"));
  }
  ++at_most_;
  ++unsettled_;
  return absl::OkStatus();
}

void SessionQuota::Settle() {
  const std::lock_guard lock(mutex_);
  --unsettled_;
}

}  // namespace natgrad::server
