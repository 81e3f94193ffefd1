// The progress line of `natgrad run` and `natgrad worker`.
#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "natgrad/v1/session.pb.h"

namespace natgrad::cli {

// Shows a session's progress on standard error. A terminal gets one line that is rewritten, and a
// log gets lines at growing intervals. Thread-safe.
class ProgressView {
 public:
  ProgressView();
  ~ProgressView();

  // Takes the session's budget and the kind of its goal.
  void SetSession(const v1::Session& session);
  void Update(const v1::Progress& progress);
  // Says how many of the running trials wait in a scheduler's queue.
  void SetWaiting(int trials);
  // Prints a message above the progress line.
  void PrintMessage(const std::string& message);
  // Prints a message about trouble that may recur with every trial. Only the first few are printed.
  void PrintTrouble(const std::string& message);

 private:
  void Run(const std::stop_token& stop);
  void Draw();
  void Erase();

  const bool terminal_;
  std::mutex mutex_;
  std::condition_variable_any stopped_;
  // The next six are guarded by mutex_.
  v1::Budget budget_;
  bool seeks_front_ = false;
  std::optional<v1::Progress> progress_;
  int waiting_ = 0;
  std::string shown_;  // The progress line that was drawn last.
  int64_t trouble_messages_ = 0;
  std::jthread thread_;
};

}  // namespace natgrad::cli
