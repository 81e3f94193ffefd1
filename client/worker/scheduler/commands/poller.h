// Asks the scheduler about all jobs at once, however many threads wait for one.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "client/worker/scheduler/commands/backend.h"

namespace natgrad::worker {

// The outcome of one poll.
struct Listing {
  // By SteadyNow. The listing tells of all that happened before.
  absl::Time began;
  // A poll that failed says nothing about any job.
  absl::Status status;
  std::vector<ListedJob> jobs;
};

// It has no thread: a subscriber that finds a poll due makes it for all. Thread-safe.
class Poller {
 public:
  // Someone who waits for a job. Not for several threads.
  class Subscriber {
   public:
    // A user waits for a subscriber that is `hurried`, so it polls at least every few seconds.
    explicit Subscriber(Poller& poller, bool hurried = false);
    Subscriber(const Subscriber&) = delete;
    Subscriber& operator=(const Subscriber&) = delete;
    ~Subscriber();

    // A listing that began after this object was made, and after the last that it got. Null if
    // there is none yet.
    std::shared_ptr<const Listing> Next(const Event& abort);
    // The same, but it waits for one. CANCELLED: `abort` was set.
    absl::StatusOr<std::shared_ptr<const Listing>> AwaitNext(const Event& abort);
    // How long to wait between two looks at a job's files.
    absl::Duration pause() const;

   private:
    Poller& poller_;
    const bool hurried_;
    const absl::Time since_;
    absl::Time seen_;
  };

  // `settings` and `backend` must outlive the poller.
  Poller(const SchedulerSettings& settings, const Backend& backend, Notifier notify);

  // The time between two polls, while they succeed.
  absl::Duration interval() const;
  size_t subscribers() const;
  bool has_polled() const;

 private:
  // The caller of the first must hold mutex_.
  absl::Duration IntervalLocked(bool hurried) const;
  std::shared_ptr<const Listing> PollIfDue(bool hurried, const Event& abort);

  const SchedulerSettings& settings_;
  const Backend& backend_;
  const Notifier notify_;
  mutable std::mutex mutex_;
  // All guarded by mutex_.
  std::multiset<absl::Time> subscriptions_;
  std::shared_ptr<const Listing> newest_;
  bool polling_ = false;
  absl::Time last_end_ = absl::InfinitePast();
  int failures_in_a_row_ = 0;
};

// The wait before the next try, after so many failures in a row. It doubles from `first`.
absl::Duration SchedulerBackOff(absl::Duration first, int failures);

}  // namespace natgrad::worker
