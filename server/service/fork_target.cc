#include "server/service/fork_target.h"

#include <algorithm>

#include "base/status_macros.h"
#include "server/records/history.h"
#include "server/spec/limits.h"

namespace natgrad::server {

absl::Status ForkTarget::Merge(std::vector<TrialCopy> batch) {
  std::span<const TrialCopy> remaining = batch;
  bool may_have_more = true;
  while (!remaining.empty()) {
    if (Match(remaining.front())) {
      remaining = remaining.subspan(1);
    } else if (may_have_more) {
      NATGRAD_ASSIGN_OR_RETURN(may_have_more, ReadPage());
    } else if (!unmatched_.empty()) {
      set_aside_.push_back(remaining.front().source_trial_id);
      remaining = remaining.subspan(1);
    } else {
      NATGRAD_ASSIGN_OR_RETURN(const bool appended, TryAppend(remaining));
      if (appended) break;
      // A failed append means that there are more trials, unless the database was put back.
      NATGRAD_ASSIGN_OR_RETURN(may_have_more, ReadPage());
      if (!may_have_more) return absl::UnavailableError("the new session has lost trials");
    }
  }
  return RetractMatched();
}

bool ForkTarget::Match(const TrialCopy& copy) {
  const auto match = unmatched_.lower_bound(copy.identity);
  if (match == unmatched_.end() || match->first != copy.identity) return false;
  const std::string& reason = copy.imported.retraction();
  if (!reason.empty()) retractions_[reason].push_back(match->second);
  unmatched_.erase(match);
  ++already_present_;
  return true;
}

absl::Status ForkTarget::RetractMatched() {
  for (const auto& [reason, ids] : std::exchange(retractions_, {})) {
    v1::RetractTrialsRequest request;
    request.set_reason(reason);
    request.mutable_trial_ids()->Add(ids.begin(), ids.end());
    NATGRAD_RETURN_IF_ERROR(
        with_lock_([&request](Session& session) { return session.Retract(request).status(); }));
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> ForkTarget::ReadPage() {
  NATGRAD_ASSIGN_OR_RETURN(
      const Page<TrialRow> page,
      store_.ListTrials(key_, last_seen_id_, {}, {kMaxPageSize, kMaxPageBytes}));
  if (page.rows.empty()) return false;
  NATGRAD_RETURN_IF_ERROR(stop_check_());
  for (const TrialRow& row : page.rows) {
    NATGRAD_ASSIGN_OR_RETURN(storage::TrialRecord record, ParseTrialRecord(row.body));
    NATGRAD_ASSIGN_OR_RETURN(const uint64_t identity,
                             judge_.IdentityOf(std::move(*record.mutable_trial())));
    unmatched_.emplace(identity, row.id);
  }
  seen_count_ += std::ssize(page.rows);
  last_seen_id_ = page.rows.back().id;
  return true;
}

std::vector<int64_t> ForkTarget::TakeUnmatchedIds() {
  std::vector<int64_t> ids;
  ids.reserve(unmatched_.size());
  for (const auto& [identity, id] : unmatched_) ids.push_back(id);
  unmatched_.clear();
  std::ranges::sort(ids);
  return ids;
}

absl::StatusOr<bool> ForkTarget::TryAppend(std::span<const TrialCopy> copies) {
  v1::ImportTrialsRequest request;
  for (const TrialCopy& copy : copies) {
    v1::ImportedTrial& imported = *request.add_trials();
    imported = copy.imported;
    // No session has a result this often, so equal copies are all added.
    imported.set_occurrence(INT64_MAX);
  }
  std::optional<v1::ImportTrialsResponse> response;
  NATGRAD_RETURN_IF_ERROR(with_lock_([&](Session& session) -> absl::Status {
    if (session.trial_count() != seen_count_) return absl::OkStatus();
    KnownResults none(last_seen_id_);
    NATGRAD_ASSIGN_OR_RETURN(response,
                             session.ImportCopies(request, none, judge_.lengths().constraints));
    return absl::OkStatus();
  }));
  if (!response) return false;
  added_ += std::ssize(copies);
  seen_count_ += std::ssize(copies);
  last_seen_id_ = response->acknowledgements().rbegin()->trial_id();
  return true;
}

absl::Status ForkTarget::ImportIfMissing(std::vector<TrialCopy> batch) {
  if (!unmatched_results_) unmatched_results_.emplace(last_seen_id_, TakeUnmatchedIds());
  KnownResults& known = *unmatched_results_;
  // Import refreshes the index too, but under the lock, where a long read would hold up workers.
  NATGRAD_RETURN_IF_ERROR(
      known.Refresh(History(store_, key_), codec_, judge_.goal(), judge_.noisy()));
  v1::ImportTrialsRequest request;
  absl::flat_hash_map<uint64_t, int64_t> counts_in_batch;
  for (TrialCopy& copy : batch) {
    const auto found = found_counts_.find(copy.identity);
    const int64_t taken = found == found_counts_.end() ? 0 : found->second;
    copy.imported.set_occurrence(taken + ++counts_in_batch[copy.identity]);
    *request.add_trials() = std::move(copy.imported);
  }
  v1::ImportTrialsResponse response;
  NATGRAD_RETURN_IF_ERROR(with_lock_([&](Session& session) -> absl::Status {
    NATGRAD_ASSIGN_OR_RETURN(response,
                             session.ImportCopies(request, known, judge_.lengths().constraints));
    return absl::OkStatus();
  }));
  for (int i = 0; i < response.acknowledgements_size(); ++i) {
    const v1::Acknowledgement& acknowledgement = response.acknowledgements(i);
    if (acknowledgement.repeated()) {
      ++already_present_;
      ++found_counts_[batch[i].identity];
    } else {
      ++added_;
      // An added trial stands for its own copy and for no later one, so it needs no index. The
      // import has read every earlier trial.
      known.IgnoreUpTo(acknowledgement.trial_id());
    }
  }
  return absl::OkStatus();
}

}  // namespace natgrad::server
