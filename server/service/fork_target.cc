#include "server/service/fork_target.h"

#include "base/status_macros.h"
#include "server/records/history.h"
#include "server/spec/limits.h"

namespace natgrad::server {

absl::Status ForkTarget::Merge(std::vector<TrialCopy> batch) {
  std::span<const TrialCopy> remaining = batch;
  bool append_failed = false;
  while (!remaining.empty()) {
    if (unmatched_.empty()) NATGRAD_RETURN_IF_ERROR(ReadUnmatched());
    if (unmatched_.empty()) {
      // A failed append means that there are more trials, unless the database was put back.
      if (append_failed) return absl::UnavailableError("the new session has lost trials");
      NATGRAD_ASSIGN_OR_RETURN(const bool appended, TryAppend(remaining));
      if (appended) break;
      append_failed = true;
      continue;
    }
    append_failed = false;
    if (remaining.front().identity == unmatched_.front().identity) {
      ++already_present_;
      ++matched_count_;
      last_matched_id_ = unmatched_.front().id;
      unmatched_.pop_front();
    } else {
      set_aside_.push_back(remaining.front().source_trial_id);
    }
    remaining = remaining.subspan(1);
  }
  return absl::OkStatus();
}

absl::Status ForkTarget::ReadUnmatched() {
  NATGRAD_ASSIGN_OR_RETURN(
      const Page<TrialRow> page,
      store_.ListTrials(key_, last_matched_id_, {}, {kMaxPageSize, kMaxPageBytes}));
  for (const TrialRow& row : page.rows) {
    NATGRAD_ASSIGN_OR_RETURN(const storage::TrialRecord record, ParseTrialRecord(row.body));
    NATGRAD_ASSIGN_OR_RETURN(const uint64_t identity, judge_.IdentityOf(record.trial()));
    unmatched_.push_back({row.id, identity});
  }
  return absl::OkStatus();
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
    if (session.trial_count() != matched_count_) return absl::OkStatus();
    KnownResults none(last_matched_id_);
    NATGRAD_ASSIGN_OR_RETURN(response,
                             session.ImportCopies(request, none, judge_.lengths().constraints));
    return absl::OkStatus();
  }));
  if (!response) return false;
  added_ += std::ssize(copies);
  matched_count_ += std::ssize(copies);
  last_matched_id_ = response->acknowledgements().rbegin()->trial_id();
  return true;
}

absl::Status ForkTarget::ImportIfMissing(std::vector<TrialCopy> batch) {
  if (!unmatched_results_) unmatched_results_.emplace(last_matched_id_);
  KnownResults& known = *unmatched_results_;
  // Import refreshes the index too, but under the lock, where a long read would hold up workers.
  NATGRAD_RETURN_IF_ERROR(known.Refresh(History(store_, key_), codec_, judge_.noisy()));
  v1::ImportTrialsRequest request;
  for (TrialCopy& copy : batch) {
    copy.imported.set_occurrence(++occurrences_[copy.identity]);
    *request.add_trials() = std::move(copy.imported);
  }
  v1::ImportTrialsResponse response;
  NATGRAD_RETURN_IF_ERROR(with_lock_([&](Session& session) -> absl::Status {
    NATGRAD_ASSIGN_OR_RETURN(response,
                             session.ImportCopies(request, known, judge_.lengths().constraints));
    return absl::OkStatus();
  }));
  for (const v1::Acknowledgement& acknowledgement : response.acknowledgements()) {
    ++(acknowledgement.repeated() ? already_present_ : added_);
  }
  return absl::OkStatus();
}

}  // namespace natgrad::server
