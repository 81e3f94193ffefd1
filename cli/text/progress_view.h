#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "natgrad/v1/session.pb.h"

namespace natgrad::cli {

// A session's progress on standard error: one line that is rewritten on a terminal, and lines that
// grow rarer in a log. Thread-safe.
class ProgressView {
 public:
  ProgressView();
  ~ProgressView();

  void SetBudget(const v1::Budget& budget);
  void Update(const v1::Progress& progress);
  // Prints a message that stays.
  void Say(const std::string& message);
  // The same for what may happen to every trial: only the first few are printed.
  void Complain(const std::string& message);

 private:
  void Run(const std::stop_token& stop);
  void Draw();
  void Erase();

  const bool terminal_;
  std::mutex mutex_;
  std::condition_variable_any stopped_;
  // All guarded by mutex_.
  v1::Budget budget_;
  std::optional<v1::Progress> progress_;
  std::string shown_;
  int64_t complaints_ = 0;
  std::jthread thread_;
};

}  // namespace natgrad::cli
