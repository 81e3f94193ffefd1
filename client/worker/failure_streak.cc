#include "client/worker/failure_streak.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace natgrad::worker {
namespace {

// The limit is multiplied by this once a trial has succeeded: a short streak is then more likely a
// bad region that the search must leave. Not tuned: a larger factor wastes more trials on a job
// that has broken, and a smaller one pauses sound jobs.
constexpr int kPatienceAfterSuccess = 5;

}  // namespace

FailureStreak::RunningTrial::RunningTrial(FailureStreak& streak) : streak_(streak) {
  std::unique_lock lock(streak_.mutex_);
  const int64_t alarms = streak_.alarms_;
  streak_.changed_.wait(lock, [this] { return !streak_.in_doubt_; });
  follows_alarm_ = streak_.alarms_ > alarms;
  ++streak_.running_trials_;
}

FailureStreak::RunningTrial::~RunningTrial() {
  const std::lock_guard lock(streak_.mutex_);
  --streak_.running_trials_;
  streak_.changed_.notify_all();
}

void FailureStreak::NoteSuccess(int64_t completed) {
  const std::lock_guard lock(mutex_);
  completed_before_ = std::max(completed_before_, completed);
  ++successes_;
  length_ = 0;
  changed_.notify_all();
}

std::optional<FailureStreak::Alarm> FailureStreak::NoteFailure(const std::string& reason,
                                                               int64_t completed) {
  std::unique_lock lock(mutex_);
  // This failure's answer may be older than that of a success which was noted first.
  if (length_++ == 0) completed_before_ = std::max(completed_before_, completed);
  const int64_t successes = successes_;
  if (limit_ == 0 || in_doubt_ || length_ < limit_ * (successes > 0 ? kPatienceAfterSuccess : 1)) {
    return std::nullopt;
  }
  if (running_trials_ > 1) {
    on_doubt_(absl::StrCat(length_, " trials in a row failed; waiting for those that are running"));
  }
  in_doubt_ = true;
  changed_.wait(lock, [&] { return running_trials_ == 1 || successes_ > successes; });
  in_doubt_ = false;
  changed_.notify_all();
  if (successes_ > successes) return std::nullopt;
  ++alarms_;
  return Alarm{.message = absl::StrCat(std::exchange(length_, 0),
                                       " trials in a row failed, the last with: ", reason),
               .others_succeed = completed > completed_before_};
}

}  // namespace natgrad::worker
