// Keeps an import from adding a result that the session already has.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "natgrad/v1/service.pb.h"
#include "server/records/history.h"
#include "server/spec/goal.h"
#include "server/spec/space_codec.h"

namespace natgrad::server {

// A hash that is equal for two trials with the same point and the same numbers, and in a noisy
// session also the same origin.
uint64_t IdentityOfResult(const Point& point, const v1::Trial& trial, bool noisy);

// Finds the stored results that an imported one is a copy of. A copy may have lost digits on its
// way through a spreadsheet, so its numbers match those that round to them. In a noisy session a
// copy also has the same origin. A retracted trial is found by the result that it had. Not safe for
// concurrent use.
class KnownResults {
 public:
  KnownResults() = default;
  // Ignores the trials up to `last_ignored_id`, except those in the sorted list `exceptions`.
  explicit KnownResults(int64_t last_ignored_id, std::vector<int64_t> exceptions = {})
      : last_read_id_(exceptions.empty() ? last_ignored_id : exceptions.front() - 1),
        last_ignored_id_(last_ignored_id),
        exceptions_(std::move(exceptions)) {}

  // Ignores the trials up to that id which Refresh has not read yet.
  void IgnoreUpTo(int64_t id) { last_read_id_ = std::max(last_read_id_, id); }

  // Indexes the results that were stored since the last call. Call it before each import.
  absl::Status Refresh(const History& history, const SpaceCodec& codec, const Goal& goal,
                       bool noisy);

  // An entry of an import. `point` and `trial` are as the session admitted them, before any
  // retraction.
  struct Entry {
    const v1::ImportedTrial& imported;
    const Point& point;
    const v1::Trial& trial;
    int64_t occurrence;  // Replaces that of `imported`.
  };

  struct Holder {
    int64_t id = 0;
    bool retracted = false;  // Before the entry that has found it.
  };

  // Returns the trial that has this result, or the one among several that the occurrence names,
  // counting the retracted ones first. If there is none, it returns nothing and notes that this
  // import adds the result under the id of `entry.trial`, which must be negative. An import's
  // retracted entries must come before its others. `has_retracted` is false if no stored trial is
  // retracted, which saves reading them.
  absl::StatusOr<std::optional<Holder>> FindOrAdd(const Entry& entry, const History& history,
                                                  const SpaceCodec& codec, bool has_retracted);

 private:
  // In order: a hash of the origin (0 without noise), a weighted sum of the point's logarithms, the
  // value (0 if it is derived), and a hash of the whole result. Close points have close sums, so
  // rounded copies are neighbours in the map.
  using Key = std::tuple<uint64_t, double, double, uint64_t>;
  using Ids = absl::InlinedVector<int64_t, 1>;

  struct Matches {
    std::vector<Holder> holders;  // The retracted ones first.
    int64_t entries = 0;          // How often the current import has had the result so far.
    int64_t retracted_entries = 0;
  };

  Key KeyOf(const Point& point, const v1::Trial& trial) const;

  absl::Status Index(const v1::Trial& trial, const SpaceCodec& codec, const Goal& goal);
  // The stored trials that an entry may be a copy of, and those to whose numbers it only adds.
  struct Candidates {
    std::vector<int64_t> copied;
    std::vector<int64_t> extended;
  };
  absl::StatusOr<Candidates> FindStored(const Params& told, const Point& point,
                                        const v1::Trial& trial, const History& history,
                                        const SpaceCodec& codec) const;
  // Returns the holder that stands for an entry whose occurrence names `named`, or nothing if the
  // entry's numbers differ from theirs. Marks a holder that the entry retracts.
  static absl::StatusOr<std::optional<Holder>> Choose(const Entry& entry, Holder named,
                                                      std::vector<Holder>& holders,
                                                      const History& history,
                                                      const SpaceCodec& codec);
  static absl::StatusOr<std::vector<Holder>> ToHolders(const Candidates& candidates,
                                                       const History& history, bool has_retracted);

  bool noisy_ = false;
  bool value_is_derived_ = false;
  absl::btree_map<Key, Ids> stored_;
  int64_t last_read_id_ = 0;
  int64_t last_ignored_id_ = 0;
  std::vector<int64_t> exceptions_;
  std::vector<int64_t> without_result_;  // Trials that had no result when they were last read.
  // The trials that match each result of the current import, by its hash.
  absl::flat_hash_map<uint64_t, Matches> matches_;
};

}  // namespace natgrad::server
