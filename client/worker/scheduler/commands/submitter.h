// Makes sure that the scheduler has a job exactly once.
#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "client/worker/scheduler/commands/poller.h"

namespace natgrad::worker {

// Submits one job at a time, so that only one keeps trying while the queue is full. Thread-safe.
class Submitter {
 public:
  // `backend` and `poller` must outlive the submitter.
  Submitter(const Backend& backend, Poller& poller, Notifier notify);

  // Returns true once the scheduler has the job or has had it, whichever process submitted it. It
  // waits while the scheduler is down or its queue is full, and returns false if the job is no
  // longer wanted by then. CANCELLED: `abort` was set. After any error, MayBeSubmitted says whether
  // the job can exist.
  absl::StatusOr<bool> EnsureSubmitted(const BatchJob& job, const Values& values,
                                       const std::function<bool()>& is_wanted, const Event& abort);

 private:
  absl::StatusOr<bool> SubmitUntilAccepted(const BatchJob& job, const Values& values,
                                           const std::function<bool()>& is_wanted,
                                           const Event& abort);
  absl::Status RequirePollCommand(const Event& abort);
  bool HasId(const BatchJob& job, std::optional<int> exit_code) const;
  Refusal JudgeRefusal(const BatchJob& job, std::optional<int> exit_code) const;
  // Finds out whether a submission that gave no id has made a job all the same.
  absl::StatusOr<bool> ExistsAnyway(const BatchJob& job, Refusal refusal, const Event& abort);

  const Backend& backend_;
  Poller& poller_;
  const Notifier notify_;
  std::timed_mutex turn_;
  // Both guarded by turn_. After a refusal for good, nothing more is submitted.
  absl::Status refusal_;
  bool told_of_wait_ = false;
};

}  // namespace natgrad::worker
