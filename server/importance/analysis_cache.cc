#include "server/importance/analysis_cache.h"

#include <algorithm>
#include <chrono>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "base/retry_hint.h"

namespace natgrad::server {
namespace {

// These are judgements. An analysis takes about a second of one core, and keeps a few megabytes.
constexpr size_t kMostKeptAnalyses = 8;
constexpr size_t kMostComputations = 2;
constexpr std::chrono::seconds kLongestWait(10);
constexpr std::chrono::seconds kRetryDelay(2);

}  // namespace

AnalysisCache::Entry AnalysisCache::Find(const AnalysisKey& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(kept_, key, &std::pair<AnalysisKey, Entry>::first);
  if (found == kept_.end()) return nullptr;
  kept_.splice(kept_.begin(), kept_, found);
  return found->second;
}

void AnalysisCache::Keep(const AnalysisKey& key, Entry analysis) {
  const std::scoped_lock lock(mutex_);
  kept_.emplace_front(key, std::move(analysis));
  if (kept_.size() > kMostKeptAnalyses) kept_.pop_back();
}

absl::Status AnalysisCache::ComputeInTurn(const AnalysisKey& key,
                                          absl::FunctionRef<absl::Status()> compute) {
  {
    std::unique_lock lock(mutex_);
    const auto has_turn = [&] {
      return computing_.size() < kMostComputations && std::ranges::count(computing_, key) == 0;
    };
    if (!turn_ended_.wait_for(lock, kLongestWait, has_turn)) {
      return WithRetryHint(
          absl::ResourceExhaustedError(absl::StrCat("the project is at its limit of ",
                                                    kMostComputations, " importances at a time")),
          kRetryDelay);
    }
    computing_.push_back(key);
  }
  const absl::Cleanup end_turn = [&] {
    const std::scoped_lock lock(mutex_);
    std::erase(computing_, key);
    turn_ended_.notify_all();
  };
  return compute();
}

}  // namespace natgrad::server
