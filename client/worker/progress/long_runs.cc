#include "client/worker/progress/long_runs.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace natgrad::worker {
namespace {

// A run is overdue at kOverdueFactor times the longest of at least kFewestFullRuns, plus a margin
// for the pauses of a busy machine. Not tuned: smaller numbers warn sooner, and more often in vain.
constexpr int kOverdueFactor = 3;
constexpr int kFewestFullRuns = 3;
constexpr absl::Duration kOverdueMargin = absl::Seconds(5);

absl::Duration SinceEpoch(const google::protobuf::Timestamp& time) {
  return absl::Seconds(time.seconds()) + absl::Nanoseconds(time.nanos());
}

std::string RunTimeText(absl::Duration duration) {
  const absl::Duration unit =
      duration < absl::Seconds(2) ? absl::Milliseconds(1) : absl::Seconds(1);
  return absl::FormatDuration(absl::Trunc(duration, unit));
}

}  // namespace

void LongRuns::FullRuns::Add(absl::Duration duration) {
  ++count;
  longest = std::max(longest, duration);
}

void LongRuns::NoteFullRun(absl::Duration duration) {
  const std::lock_guard lock(mutex_);
  timed_.Add(duration);
  timed_and_stored_.Add(duration);
}

void LongRuns::NoteStored(const std::vector<v1::Trial>& trials) {
  const std::lock_guard lock(mutex_);
  for (const v1::Trial& trial : trials) {
    if (!trial.has_value() || trial.imported() || !trial.has_start_time()) continue;
    timed_and_stored_.Add(SinceEpoch(trial.end_time()) - SinceEpoch(trial.start_time()));
  }
}

void LongRuns::Start(int64_t trial_id, const std::filesystem::path& folder,
                     std::chrono::steady_clock::time_point start) {
  const std::lock_guard lock(mutex_);
  running_[trial_id] = {folder, start};
}

void LongRuns::End(int64_t trial_id) {
  const std::lock_guard lock(mutex_);
  running_.erase(trial_id);
}

std::vector<std::string> LongRuns::TakeNotices() {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> notices;
  const auto [count, longest] = timed_.count >= kFewestFullRuns ? timed_ : timed_and_stored_;
  if (count < kFewestFullRuns) return notices;
  for (const auto& [id, run] : running_) {
    const absl::Duration spent = absl::FromChrono(std::chrono::steady_clock::now() - run.start);
    if (spent < kOverdueFactor * longest + kOverdueMargin || !noticed_.insert(id).second) continue;
    notices.push_back(absl::StrCat(
        "trial ", id, " has run for ", RunTimeText(spent), ", far longer than any that succeeded ",
        "lately (at most ", RunTimeText(longest), ").\nIts folder is ", run.folder.string(),
        timeout_ == absl::InfiniteDuration()
            ? "\nIn case it hangs: simulator.timeout would end such a trial, and the job sets none."
            : "\nIn case it hangs: simulator.timeout ends it at " +
                  absl::FormatDuration(timeout_)));
  }
  return notices;
}

}  // namespace natgrad::worker
