// Keeps the latest analyses of importance, and lets only a few calls compute at a time.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "server/importance/session_analysis.h"
#include "server/store/store.h"

namespace natgrad::server {

// All that an analysis depends on. Every new result and every retraction changes one of the counts.
struct AnalysisKey {
  bool operator==(const AnalysisKey&) const = default;

  SessionKey session = 0;
  std::string uid;
  std::string metric;
  int64_t trial_id = 0;
  int64_t completed = 0;
  int64_t failed = 0;
  int64_t retracted = 0;
};

// Safe for concurrent use.
class AnalysisCache {
 public:
  using Entry = std::shared_ptr<const SessionAnalysis>;

  // Returns null if the analysis is not kept.
  Entry Find(const AnalysisKey& key);
  void Keep(const AnalysisKey& key, Entry analysis);

  // Waits until few computations run, and none for `key`, and then runs `compute`. So calls that
  // ask the same question fit its models once. Returns RESOURCE_EXHAUSTED if the wait is too long.
  absl::Status ComputeInTurn(const AnalysisKey& key, absl::FunctionRef<absl::Status()> compute);

 private:
  std::mutex mutex_;
  std::condition_variable turn_ended_;
  std::vector<AnalysisKey> computing_;
  std::list<std::pair<AnalysisKey, Entry>> kept_;  // The most recently used first.
};

}  // namespace natgrad::server
