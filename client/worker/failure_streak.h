// Notices when a worker's trials keep failing, so that a broken job does not use up the budget.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

namespace natgrad::worker {

// Counts a worker's failures in a row, and raises an alarm at a limit. Failures often end much
// sooner than successes, so reaching the limit only puts the streak "in doubt": no new trial
// starts, and the alarm is raised only if none of the running trials succeeds. Thread-safe.
class FailureStreak {
 public:
  struct Alarm {
    std::string message;
    // Whether other workers completed trials during the streak.
    bool others_succeed = false;
  };

  // Counts a trial as running, from its start until its outcome has been noted.
  class RunningTrial {
   public:
    // Waits while a streak is in doubt.
    explicit RunningTrial(FailureStreak& streak);
    RunningTrial(const RunningTrial&) = delete;
    RunningTrial& operator=(const RunningTrial&) = delete;
    ~RunningTrial();

    // Whether the constructor's wait ended in an alarm.
    bool follows_alarm() const { return follows_alarm_; }

   private:
    FailureStreak& streak_;
    bool follows_alarm_ = false;
  };

  // A `limit` of zero turns the alarm off. `on_doubt` gets a message when the wait for the running
  // trials begins.
  FailureStreak(int limit, std::function<void(const std::string&)> on_doubt)
      : limit_(limit), on_doubt_(std::move(on_doubt)) {}

  // In both calls, `completed` is the session's count of completed trials, from the server's answer
  // to the result.
  void NoteSuccess(int64_t completed);
  // The caller must hold a RunningTrial. May wait for all other running trials. After an alarm the
  // count starts again from zero.
  std::optional<Alarm> NoteFailure(const std::string& reason, int64_t completed);

 private:
  const int64_t limit_;
  const std::function<void(const std::string&)> on_doubt_;
  std::mutex mutex_;
  std::condition_variable changed_;
  // All guarded by mutex_.
  int64_t length_ = 0;
  int64_t completed_before_ = 0;
  int running_trials_ = 0;
  bool in_doubt_ = false;
  int64_t successes_ = 0;
  int64_t alarms_ = 0;
};

}  // namespace natgrad::worker
