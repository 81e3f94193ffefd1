#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

namespace natgrad::worker {

// Notices that all of a worker's trials fail. Failures often come much sooner than successes, so a
// long streak is only in doubt, with no new trial begun, until the others have ended. Thread-safe.
class FailureStreak {
 public:
  struct Alarm {
    std::string message;
    // Whether other workers completed trials meanwhile.
    bool others_succeed = false;
  };

  // Lasts from the start of a trial until its outcome is noted.
  class Turn {
   public:
    // Waits while a streak is in doubt.
    explicit Turn(FailureStreak& streak);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

    // Whether that wait ended in an alarm.
    bool follows_alarm() const { return follows_alarm_; }

   private:
    FailureStreak& streak_;
    bool follows_alarm_ = false;
  };

  // A limit of zero is none.
  FailureStreak(int limit, std::function<void(const std::string&)> on_doubt)
      : limit_(limit), on_doubt_(std::move(on_doubt)) {}

  // `completed` is the session's count in the answer to that result.
  void NoteSuccess(int64_t completed);
  // Needs a Turn, and may wait for all others. After an alarm the streak begins anew.
  std::optional<Alarm> NoteFailure(const std::string& reason, int64_t completed);

 private:
  const int64_t limit_;
  const std::function<void(const std::string&)> on_doubt_;
  std::mutex mutex_;
  std::condition_variable changed_;
  // All guarded by mutex_.
  int64_t length_ = 0;
  int64_t completed_before_ = 0;
  int turns_ = 0;
  bool in_doubt_ = false;
  int64_t successes_ = 0;
  int64_t alarms_ = 0;
};

}  // namespace natgrad::worker
