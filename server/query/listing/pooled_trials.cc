#include "server/query/listing/pooled_trials.h"

#include <utility>

#include "absl/container/flat_hash_set.h"
#include "base/status_macros.h"
#include "core/support/stable_hash.h"
#include "server/spec/space_codec.h"

namespace natgrad::server {

absl::StatusOr<TrialTest> TestForPooledTrials(const v1::Spec& spec, const History& history,
                                              const std::vector<int64_t>& ids) {
  if (!spec.noisy() || ids.empty()) {
    return TrialTest([wanted = absl::flat_hash_set<int64_t>(ids.begin(), ids.end())](
                         const v1::Trial& trial) { return wanted.contains(trial.id()); });
  }
  NATGRAD_ASSIGN_OR_RETURN(SpaceCodec codec, SpaceCodec::Create(spec));
  absl::flat_hash_set<uint64_t> hashes;
  for (const int64_t id : ids) {
    NATGRAD_ASSIGN_OR_RETURN(const storage::TrialRecord record, history.ReadTrial(id));
    NATGRAD_ASSIGN_OR_RETURN(const Point point, codec.Decode(record.trial().params()));
    hashes.insert(StableHash(point));
  }
  return TrialTest([codec = std::move(codec), hashes = std::move(hashes)](const v1::Trial& trial) {
    const absl::StatusOr<Point> point = codec.Decode(trial.params());
    return point.ok() && hashes.contains(StableHash(*point));
  });
}

}  // namespace natgrad::server
