#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "server/records/history.h"
#include "server/spec/space_codec.h"

namespace natgrad::server {

// Finds the stored results that an imported one is a copy of. A copy may have lost digits on its
// way through a spreadsheet, so its numbers match those that round to them. In a noisy session a
// copy also has the same origin. Not safe for concurrent use.
class KnownResults {
 public:
  // Takes in the results that were stored since the last call. Call it before each import.
  absl::Status Refresh(const History& history, const SpaceCodec& codec, bool noisy);

  // The id of the `occurrence`-th trial that has this result. If there are fewer, the result is
  // taken to be added by this import, under the id in `trial`. `told` is the point as it came, and
  // `point` and `trial` are as the session admitted them. For an `occurrence` of 0, see
  // ImportedTrial.occurrence.
  absl::StatusOr<std::optional<int64_t>> FindOrAdd(const Params& told, const Point& point,
                                                   const v1::Trial& trial, int64_t occurrence,
                                                   const History& history, const SpaceCodec& codec);

 private:
  // A hash of the origin, or 0 without noise; one number for the point, which near points nearly
  // share; the value; and a hash of all.
  using Key = std::tuple<uint64_t, double, double, uint64_t>;
  using Ids = absl::InlinedVector<int64_t, 1>;

  struct Matches {
    std::vector<int64_t> ids;
    int64_t entries = 0;  // How often the current import has had the result so far.
  };

  Key KeyOf(const Point& point, const v1::Trial& trial) const;

  absl::Status Note(const v1::Trial& trial, const SpaceCodec& codec);
  absl::StatusOr<std::vector<int64_t>> FindStored(const Params& told, const Point& point,
                                                  const v1::Trial& trial, const History& history,
                                                  const SpaceCodec& codec) const;

  bool noisy_ = false;
  absl::btree_map<Key, Ids> stored_;
  int64_t last_read_id_ = 0;
  std::vector<int64_t> without_result_;  // Among those read.
  // The trials that match each result of the current import, by its hash.
  absl::flat_hash_map<uint64_t, Matches> matches_;
};

}  // namespace natgrad::server
