#include "server/service/fork_source.h"

#include <algorithm>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/records/history.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// A batch ends at the first of these limits. The first two are those of `natgrad import`, and were
// not tuned: larger batches need fewer commits, but other sessions' writes wait longer for each.
// The last point of the first batch is mixed into the new session's seed, so changing a limit
// changes the search of a large fork.
constexpr size_t kMaxTrialsInForkBatch = 1'000;
constexpr size_t kMaxBytesInForkBatch = size_t{1} << 20U;

}  // namespace

absl::StatusOr<ForkSource> ForkSource::Open(StoreReader& store, SessionKey key, ForkJudge& judge,
                                            StopCheck stop_check) {
  ForkSource source(store, key, judge, std::move(stop_check));
  NATGRAD_ASSIGN_OR_RETURN(const Page<TrialRow> newest,
                           store.ListTrialsBefore(key, INT64_MAX, {}, {.rows = 1}));
  NATGRAD_RETURN_IF_ERROR(source.RequireStillStored());
  if (!newest.rows.empty()) source.last_wanted_id_ = newest.rows.front().id;
  return source;
}

absl::StatusOr<std::vector<TrialCopy>> ForkSource::NextBatch() {
  std::vector<TrialCopy> batch;
  size_t bytes = 0;
  bool has_curves = false;
  while (batch.size() < kMaxTrialsInForkBatch && bytes < kMaxBytesInForkBatch) {
    NATGRAD_ASSIGN_OR_RETURN(std::optional<v1::Trial> trial, NextTrial());
    if (!trial) break;
    storage::Curve curve;
    if (judge_->keeps_curves() && trial->has_last_measurement()) {
      NATGRAD_ASSIGN_OR_RETURN(curve, History(*store_, key_).ReadCurve(*trial));
      has_curves = true;
    }
    std::optional<TrialCopy> copy = judge_->Copy(*std::move(trial), curve);
    if (!copy) continue;
    bytes += copy->imported.ByteSizeLong();
    batch.push_back(*std::move(copy));
  }
  // A curve of a deleted session reads as its last measurement alone, which must not be copied.
  if (has_curves) NATGRAD_RETURN_IF_ERROR(RequireStillStored());
  return batch;
}

void ForkSource::Revisit(std::vector<int64_t> ids) {
  page_.clear();
  last_read_id_ = ids.empty() ? 0 : ids.front() - 1;
  last_wanted_id_ = ids.empty() ? 0 : ids.back();
  only_ids_ = std::move(ids);
}

absl::StatusOr<std::optional<v1::Trial>> ForkSource::NextTrial() {
  while (page_.empty()) {
    if (last_read_id_ >= last_wanted_id_) return std::nullopt;
    NATGRAD_RETURN_IF_ERROR(ReadPage());
  }
  NATGRAD_ASSIGN_OR_RETURN(storage::TrialRecord record, ParseTrialRecord(page_.front().body));
  page_.pop_front();
  if (!judge_->keeps_residuals()) return std::move(*record.mutable_trial());
  absl::StatusOr<v1::Trial> trial =
      History(*store_, key_).WithResiduals(std::move(*record.mutable_trial()));
  if (trial.ok()) return *std::move(trial);
  NATGRAD_RETURN_IF_ERROR(RequireStillStored());
  return trial.status();
}

absl::Status ForkSource::ReadPage() {
  NATGRAD_RETURN_IF_ERROR(stop_check_());
  NATGRAD_ASSIGN_OR_RETURN(Page<TrialRow> page, store_->ListTrials(key_, last_read_id_, {},
                                                                   {kMaxPageSize, kMaxPageBytes}));
  // The trials of a deleted session read as an empty page, which must not pass for the end.
  NATGRAD_RETURN_IF_ERROR(RequireStillStored());
  last_read_id_ = page.more ? page.rows.back().id : last_wanted_id_;
  for (TrialRow& row : page.rows) {
    if (row.id > last_wanted_id_) break;
    if (only_ids_ && !std::ranges::binary_search(*only_ids_, row.id)) continue;
    page_.push_back(std::move(row));
  }
  return absl::OkStatus();
}

absl::Status ForkSource::RequireStillStored() const {
  NATGRAD_ASSIGN_OR_RETURN(const std::optional<StatusRow> status, store_->FindStatus(key_));
  if (status) return absl::OkStatus();
  return FieldError("source_id", "the session was deleted before all its trials were copied",
                    absl::StatusCode::kNotFound);
}

}  // namespace natgrad::server
