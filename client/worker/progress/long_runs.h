// Notices a simulation that runs far longer than those before it, as one that hangs does.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "natgrad/v1/trial.pb.h"

namespace natgrad::worker {

// Compares the running simulations with those that ran to their end and succeeded. Thread-safe.
class LongRuns {
 public:
  // `timeout` is the simulator's, for the advice.
  explicit LongRuns(absl::Duration timeout) : timeout_(timeout) {}

  void NoteFullRun(absl::Duration duration);
  // Learns from the times of a session's stored trials. Those include any time in a queue or
  // without a controller, so they count only until enough runs have been timed here.
  void NoteStored(const std::vector<v1::Trial>& trials);

  void Start(int64_t trial_id, const std::filesystem::path& folder,
             std::chrono::steady_clock::time_point start);
  void End(int64_t trial_id);

  // Returns a message for each trial that is overdue now, and has not had one before.
  std::vector<std::string> TakeNotices();

 private:
  struct Running {
    std::filesystem::path folder;
    std::chrono::steady_clock::time_point start;
  };

  struct FullRuns {
    void Add(absl::Duration duration);

    int64_t count = 0;
    absl::Duration longest;
  };

  const absl::Duration timeout_;
  std::mutex mutex_;
  // All guarded by mutex_.
  std::map<int64_t, Running> running_;
  std::set<int64_t> noticed_;
  FullRuns timed_;
  FullRuns timed_and_stored_;
};

}  // namespace natgrad::worker
