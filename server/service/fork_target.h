// Adds to a fork's new session, the target, those copies that it does not have yet.
//
// An import finds duplicates with an index of all of a session's results, whose memory grows with
// their number. A fork can mostly do without one, because it stores its copies in the source's
// order. Merge walks through the copies and the target's trials side by side:
//
// - A copy that equals the target's next trial is already present.
// - Once every trial of the target has been matched, the remaining copies are missing. They are
//   appended, on the condition that nobody has added a trial meanwhile. Otherwise the walk goes on.
// - Any other copy is set aside, as when its result came after an earlier fork, or the target has
//   results of its own. ImportIfMissing later looks it up in an index of the unmatched trials
//   alone.
//
// All of this rests on what is stored, so it also holds after a crash and between replicas.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "server/service/fork_judge.h"
#include "server/session/known_results.h"
#include "server/session/session.h"
#include "server/store/store.h"

namespace natgrad::server {

// Not safe for concurrent use, but several may work on one session at once.
class ForkTarget {
 public:
  // Runs an action on the target session under its lock, and waits until the changes are on disk.
  using WithLock = std::function<absl::Status(const std::function<absl::Status(Session&)>&)>;

  // The store and the judge must outlive the target. `codec` is that of the stored spec, whose
  // parameters may be in another order than the judge's.
  ForkTarget(StoreReader& store, SessionKey key, SpaceCodec codec, const ForkJudge& judge,
             WithLock with_lock)
      : store_(store),
        key_(key),
        codec_(std::move(codec)),
        judge_(judge),
        with_lock_(std::move(with_lock)) {}

  // The first pass. Batches must come in the source's order.
  absl::Status Merge(std::vector<TrialCopy> batch);

  // The source's ids of the copies that Merge has set aside, sorted.
  std::vector<int64_t> TakeSetAside() { return std::exchange(set_aside_, {}); }

  // The second pass, for the copies that were set aside.
  absl::Status ImportIfMissing(std::vector<TrialCopy> batch);

  int64_t added() const { return added_; }
  int64_t already_present() const { return already_present_; }

 private:
  struct StoredTrial {
    int64_t id = 0;
    uint64_t identity = 0;
  };

  // Fills `unmatched_` from the store. It stays empty if all of the target's trials are matched.
  absl::Status ReadUnmatched();
  // Returns false, and adds nothing, if the target has a trial that is not matched.
  absl::StatusOr<bool> TryAppend(std::span<const TrialCopy> copies);

  StoreReader& store_;
  SessionKey key_;
  SpaceCodec codec_;
  const ForkJudge& judge_;
  WithLock with_lock_;

  // The target's first trials each stand for one copy. These are their count and the last one's id.
  int64_t matched_count_ = 0;
  int64_t last_matched_id_ = 0;
  // A page of the trials that follow the matched ones.
  std::deque<StoredTrial> unmatched_;
  std::vector<int64_t> set_aside_;

  // For the second pass: the results after the matched ones, and how often each identity has come.
  std::optional<KnownResults> unmatched_results_;
  absl::flat_hash_map<uint64_t, int64_t> occurrences_;

  int64_t added_ = 0;
  int64_t already_present_ = 0;
};

}  // namespace natgrad::server
