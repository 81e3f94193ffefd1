#include "client/worker/failure_streak.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace natgrad::worker {
namespace {

// Once the job is known to work, a short streak is likelier a region that the search must leave.
constexpr int kPatienceAfterSuccess = 5;

}  // namespace

void FailureStreak::NoteSuccess() {
  const std::lock_guard lock(mutex_);
  ever_succeeded_ = true;
  length_ = 0;
}

std::optional<FailureStreak::Alarm> FailureStreak::NoteFailure(const std::string& reason,
                                                               int64_t completed) {
  const std::lock_guard lock(mutex_);
  if (length_++ == 0) completed_before_ = completed;
  if (limit_ == 0 || length_ < limit_ * (ever_succeeded_ ? kPatienceAfterSuccess : 1)) {
    return std::nullopt;
  }
  return Alarm{.message = absl::StrCat(std::exchange(length_, 0),
                                       " trials in a row failed, the last with: ", reason),
               .others_succeed = completed > completed_before_};
}

}  // namespace natgrad::worker
