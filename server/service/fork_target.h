// Adds to a fork's new session, the target, those copies that it does not have yet.
//
// An import finds duplicates with an index of all of a session's results, whose memory grows with
// their number. A fork can mostly do without one, because its copies are exact and it stores them
// in the source's order. Merge reads the target's trials only as far as it must to find each copy:
//
// - A copy that equals one of the target's trials is already present. That trial is then matched,
//   and is forgotten. Retractions do not count in the comparison: if the source has retracted the
//   result since it was copied, the matched trial is retracted too, and one that only the target
//   has retracted stays retracted.
// - Once every trial of the target has been matched, the remaining copies are missing. They are
//   appended, on the condition that nobody has added a trial meanwhile. Otherwise the walk goes on.
// - Any other copy is set aside, since it may be one of the unmatched trials' results with
//   fewer digits. ImportIfMissing later looks it up in an index of the unmatched trials alone.
//
// All of this rests on what is stored, so it also holds after a crash and between replicas.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "server/service/fork_judge.h"
#include "server/service/stop_check.h"
#include "server/session/session.h"
#include "server/session/trials/known_results.h"
#include "server/store/store.h"

namespace natgrad::server {

// Not safe for concurrent use, but several may work on one session at once.
class ForkTarget {
 public:
  // Runs an action on the target session under its lock, and waits until the changes are on disk.
  using WithLock = std::function<absl::Status(const std::function<absl::Status(Session&)>&)>;

  // The store and the judge must outlive the target. `codec` is that of the stored spec, whose
  // parameters may be in another order than the judge's. `stop_check` is called for each page of
  // the target's trials.
  ForkTarget(StoreReader& store, SessionKey key, SpaceCodec codec, const ForkJudge& judge,
             WithLock with_lock, StopCheck stop_check)
      : store_(store),
        key_(key),
        codec_(std::move(codec)),
        judge_(judge),
        with_lock_(std::move(with_lock)),
        stop_check_(std::move(stop_check)) {}

  // The first pass. Batches must come in the source's order.
  absl::Status Merge(std::vector<TrialCopy> batch);

  // The source's ids of the copies that Merge has set aside, sorted.
  std::vector<int64_t> TakeSetAside() { return std::exchange(set_aside_, {}); }

  // The second pass, for the copies that were set aside.
  absl::Status ImportIfMissing(std::vector<TrialCopy> batch);

  int64_t added() const { return added_; }
  int64_t already_present() const { return already_present_; }

 private:
  // If an unmatched trial equals the copy, takes the first such trial for it and returns true.
  bool Match(const TrialCopy& copy);
  // Empties `retractions_`, with one call for each reason.
  absl::Status RetractMatched();
  // Adds the target's next trials to `unmatched_`. Returns false if there are none.
  absl::StatusOr<bool> ReadPage();
  // Empties `unmatched_`, and returns its ids in order.
  std::vector<int64_t> TakeUnmatchedIds();
  // Returns false, and adds nothing, if the target has a trial that was not seen yet.
  absl::StatusOr<bool> TryAppend(std::span<const TrialCopy> copies);

  StoreReader& store_;
  SessionKey key_;
  SpaceCodec codec_;
  const ForkJudge& judge_;
  WithLock with_lock_;
  StopCheck stop_check_;

  // The count and the last id of the target's trials that Merge has read or appended.
  int64_t seen_count_ = 0;
  int64_t last_seen_id_ = 0;
  // The ids of the seen trials that no copy has matched, by their identities.
  absl::btree_multimap<uint64_t, int64_t> unmatched_;
  std::vector<int64_t> set_aside_;
  // The ids of the trials that retracted copies of the current batch have matched, by reason.
  absl::btree_map<std::string, std::vector<int64_t>> retractions_;

  // For the second pass: the unmatched results, and those that others have added since.
  std::optional<KnownResults> unmatched_results_;
  // For each identity, how many of those results have been taken for a copy.
  absl::flat_hash_map<uint64_t, int64_t> found_counts_;

  int64_t added_ = 0;
  int64_t already_present_ = 0;
};

}  // namespace natgrad::server
