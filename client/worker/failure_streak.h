#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

namespace natgrad::worker {

// Notices that all of a worker's trials fail. Thread-safe.
class FailureStreak {
 public:
  struct Alarm {
    std::string message;
    // Whether other workers completed trials meanwhile.
    bool others_succeed = false;
  };

  // Zero: no limit.
  explicit FailureStreak(int limit) : limit_(limit) {}

  void NoteSuccess();
  // `completed` is the session's count. After an alarm the streak begins anew.
  std::optional<Alarm> NoteFailure(const std::string& reason, int64_t completed);

 private:
  const int64_t limit_;
  std::mutex mutex_;
  // All guarded by mutex_.
  bool ever_succeeded_ = false;
  int64_t length_ = 0;
  int64_t completed_before_ = 0;
};

}  // namespace natgrad::worker
