// Remembers in a trial's record which of its attempts were last told to stop.
#pragma once

#include <algorithm>

#include "server/records/records.pb.h"

namespace natgrad::server {

// Attempt zero means any attempt.
inline bool WasToldToStop(const storage::TrialRecord& record, int attempt) {
  const auto& attempts = record.attempts_told_to_stop();
  if (attempt == 0) return !attempts.empty();
  return std::find(attempts.begin(), attempts.end(), attempt) != attempts.end();
}

// Returns whether the answer differs from that attempt's last.
inline bool RememberAnswer(int attempt, bool stop, storage::TrialRecord& record) {
  auto& attempts = *record.mutable_attempts_told_to_stop();
  const auto found = std::find(attempts.begin(), attempts.end(), attempt);
  if (stop == (found != attempts.end())) return false;
  if (stop) {
    attempts.Add(attempt);
  } else {
    attempts.erase(found);
  }
  return true;
}

}  // namespace natgrad::server
