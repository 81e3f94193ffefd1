#include "core/support/paced_job.h"

namespace natgrad {

void WorkMeter::Spend(double nanoseconds) {
  const std::lock_guard lock(mutex_);
  const bool was_within = spent_ <= awaited_;
  spent_ += nanoseconds;
  if (was_within && spent_ > awaited_) changed_.notify_all();
}

void WorkMeter::Finish() {
  const std::lock_guard lock(mutex_);
  finished_ = true;
  changed_.notify_all();
}

bool WorkMeter::FinishesWithin(double grant) {
  std::unique_lock lock(mutex_);
  awaited_ = grant;
  changed_.wait(lock, [&] { return finished_ || spent_ > grant; });
  return spent_ <= grant;
}

}  // namespace natgrad
