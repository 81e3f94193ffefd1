#include "client/worker/failure_streak.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace natgrad::worker {
namespace {

// Once the job is known to work, a short streak is likelier a region that the search must leave.
constexpr int kPatienceAfterSuccess = 5;

}  // namespace

FailureStreak::Turn::Turn(FailureStreak& streak) : streak_(streak) {
  std::unique_lock lock(streak_.mutex_);
  const int64_t alarms = streak_.alarms_;
  streak_.changed_.wait(lock, [this] { return !streak_.in_doubt_; });
  follows_alarm_ = streak_.alarms_ > alarms;
  ++streak_.turns_;
}

FailureStreak::Turn::~Turn() {
  const std::lock_guard lock(streak_.mutex_);
  --streak_.turns_;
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
  // This answer may be older than that of a success which was noted first.
  if (length_++ == 0) completed_before_ = std::max(completed_before_, completed);
  const int64_t successes = successes_;
  if (limit_ == 0 || in_doubt_ || length_ < limit_ * (successes > 0 ? kPatienceAfterSuccess : 1)) {
    return std::nullopt;
  }
  if (turns_ > 1) {
    on_doubt_(absl::StrCat(length_, " trials in a row failed; waiting for those that are running"));
  }
  in_doubt_ = true;
  changed_.wait(lock, [&] { return turns_ == 1 || successes_ > successes; });
  in_doubt_ = false;
  changed_.notify_all();
  if (successes_ > successes) return std::nullopt;
  ++alarms_;
  return Alarm{.message = absl::StrCat(std::exchange(length_, 0),
                                       " trials in a row failed, the last with: ", reason),
               .others_succeed = completed > completed_before_};
}

}  // namespace natgrad::worker
