#include "client/worker/scheduler/commands/poller.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/worker/scheduler/commands/short_command.h"

namespace natgrad::worker {
namespace {

// Without `poll_interval`, the interval is a tenth of the longest wait for a job, within these
// limits. Not tuned: a first try answers within seconds, and long jobs cost one call a minute.
constexpr int kPollsInWait = 10;
constexpr absl::Duration kShortestPollInterval = absl::Seconds(2);
constexpr absl::Duration kLongestPollInterval = absl::Minutes(1);

// Not tuned either. Listing a folder costs far less than a call to the scheduler.
constexpr int kLooksInInterval = 4;
constexpr absl::Duration kLongestLookPause = absl::Seconds(5);
constexpr absl::Duration kLongestSchedulerBackOff = absl::Minutes(5);

}  // namespace

absl::Duration SchedulerBackOff(absl::Duration first, int failures) {
  return std::min(first * std::exp2(failures), std::max(first, kLongestSchedulerBackOff));
}

Poller::Subscriber::Subscriber(Poller& poller, bool hurried)
    : poller_(poller), hurried_(hurried), since_(SteadyNow()), seen_(since_) {
  const std::lock_guard lock(poller_.mutex_);
  poller_.subscriptions_.insert(since_);
}

Poller::Subscriber::~Subscriber() {
  const std::lock_guard lock(poller_.mutex_);
  poller_.subscriptions_.erase(poller_.subscriptions_.find(since_));
}

std::shared_ptr<const Listing> Poller::Subscriber::Next(const Event& abort) {
  std::shared_ptr<const Listing> listing = poller_.PollIfDue(hurried_, abort);
  if (listing == nullptr || listing->began <= seen_) return nullptr;
  seen_ = listing->began;
  return listing;
}

absl::StatusOr<std::shared_ptr<const Listing>> Poller::Subscriber::AwaitNext(const Event& abort) {
  do {
    if (std::shared_ptr<const Listing> listing = Next(abort)) return listing;
  } while (!abort.Wait(pause()));
  return absl::CancelledError("interrupted");
}

absl::Duration Poller::Subscriber::pause() const {
  const std::lock_guard lock(poller_.mutex_);
  return std::min(poller_.IntervalLocked(hurried_) / kLooksInInterval, kLongestLookPause);
}

Poller::Poller(const SchedulerSettings& settings, const Backend& backend, Notifier notify)
    : settings_(settings), backend_(backend), notify_(std::move(notify)) {}

absl::Duration Poller::interval() const {
  const std::lock_guard lock(mutex_);
  return IntervalLocked(/*hurried=*/false);
}

size_t Poller::subscribers() const {
  const std::lock_guard lock(mutex_);
  return subscriptions_.size();
}

bool Poller::has_polled() const {
  const std::lock_guard lock(mutex_);
  return newest_ != nullptr;
}

absl::Duration Poller::IntervalLocked(bool hurried) const {
  const absl::Duration longest_wait =
      subscriptions_.empty() ? absl::ZeroDuration() : SteadyNow() - *subscriptions_.begin();
  const absl::Duration interval = settings_.poll_interval.value_or(
      std::clamp(longest_wait / kPollsInWait, kShortestPollInterval, kLongestPollInterval));
  return hurried ? std::min(interval, kShortestPollInterval) : interval;
}

std::shared_ptr<const Listing> Poller::PollIfDue(bool hurried, const Event& abort) {
  std::unique_lock lock(mutex_);
  const absl::Duration wait =
      SchedulerBackOff(IntervalLocked(hurried), hurried ? 0 : failures_in_a_row_);
  if (polling_ || SteadyNow() < last_end_ + wait) return newest_;
  polling_ = true;
  lock.unlock();
  Listing listing{.began = SteadyNow()};
  const absl::StatusOr<std::string> output = RunShortCommand(backend_.PollCommand(), abort);
  listing.status = output.status();
  if (output.ok()) listing.jobs = backend_.ParsePoll(*output);
  lock.lock();
  polling_ = false;
  if (absl::IsCancelled(listing.status)) return newest_;
  last_end_ = SteadyNow();
  if (output.ok() && failures_in_a_row_ > 0) notify_("the scheduler answers again");
  if (!output.ok() && failures_in_a_row_ == 0) {
    const bool silent = absl::EndsWith(output.status().message(), " exited with 1");
    notify_(absl::StrCat("the scheduler cannot be polled: ", output.status().message(),
                         silent ? "\n`poll` must exit with 0 also if there is no job. grep does "
                                  "not, so filter with awk, or not at all."
                                : ""));
  }
  failures_in_a_row_ = output.ok() ? 0 : failures_in_a_row_ + 1;
  newest_ = std::make_shared<const Listing>(std::move(listing));
  return newest_;
}

}  // namespace natgrad::worker
