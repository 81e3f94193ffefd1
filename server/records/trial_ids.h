// A session's trials are numbered 1, 2, 3 in the order of their creation. A trial's id is its
// number plus the count of ids skipped before it. Ids are skipped ("spent") when a deleted or
// restored session of the same name may have handed them out.
#pragma once

#include <cstdint>

#include "server/records/records.pb.h"

namespace natgrad::server {

// Counts all trials, imported and open ones included.
inline int64_t TrialCount(const v1::Progress& progress) {
  return progress.running() + progress.queued() + progress.completed() + progress.failed() +
         progress.abandoned() + progress.retracted();
}

inline int64_t IdOfTrialNumber(const storage::SessionStatus& status, int64_t number) {
  int64_t id = number;
  for (const storage::IdGap& gap : status.id_gaps()) {
    if (gap.trials_before() < number) id += gap.skipped();
  }
  return id;
}

inline int64_t NextTrialId(const storage::SessionStatus& status) {
  return IdOfTrialNumber(status, TrialCount(status.progress()) + 1);
}

// Makes every later trial's id greater than `last_spent_id`.
inline void SkipSpentIds(int64_t last_spent_id, storage::SessionStatus& status) {
  const int64_t skipped = last_spent_id + 1 - NextTrialId(status);
  if (skipped <= 0) return;
  storage::IdGap& gap = *status.add_id_gaps();
  gap.set_trials_before(TrialCount(status.progress()));
  gap.set_skipped(skipped);
}

}  // namespace natgrad::server
