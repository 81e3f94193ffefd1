// Reads the source of a fork in batches. It reads from the store and takes no session's lock, so
// the source goes on serving its workers.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/service/fork_judge.h"
#include "server/service/stop_check.h"
#include "server/store/store.h"

namespace natgrad::server {

// The trials that a session had when the fork began, in the order of their ids. Later trials are
// not read, or a source that grows quickly would never be finished. Not safe for concurrent use.
class ForkSource {
 public:
  // The store and the judge must outlive the source. `stop_check` is called before each page.
  static absl::StatusOr<ForkSource> Open(StoreReader& store, SessionKey key, ForkJudge& judge,
                                         StopCheck stop_check);

  // The next copies for one import. Empty at the end. NOT_FOUND: the source was deleted.
  absl::StatusOr<std::vector<TrialCopy>> NextBatch();

  // Starts again, and reads only these trials. The ids must be sorted.
  void Revisit(std::vector<int64_t> ids);

 private:
  ForkSource(StoreReader& store, SessionKey key, ForkJudge& judge, StopCheck stop_check)
      : store_(&store), key_(key), judge_(&judge), stop_check_(std::move(stop_check)) {}

  // Nothing at the end.
  absl::StatusOr<std::optional<v1::Trial>> NextTrial();
  absl::Status ReadPage();
  absl::Status RequireStillStored() const;

  StoreReader* store_;
  SessionKey key_;
  ForkJudge* judge_;
  StopCheck stop_check_;
  int64_t last_read_id_ = 0;
  int64_t last_wanted_id_ = 0;
  std::optional<std::vector<int64_t>> only_ids_;
  std::deque<TrialRow> page_;
};

}  // namespace natgrad::server
