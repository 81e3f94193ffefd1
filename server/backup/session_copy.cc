#include "server/backup/session_copy.h"

#include <algorithm>
#include <utility>

#include "absl/random/random.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace natgrad::backup {
namespace {

// Returns the trial id after which a restored session continues. Workers may still hold ids that
// were handed out after the backup, or by an earlier restore of it, and those are unknown. So the
// ids jump ahead to a random one of the next 999 multiples of a million.
int64_t LastIdToSkip(int64_t last_known_id) {
  constexpr int64_t kMillion = 1'000'000;
  return (last_known_id / kMillion + absl::Uniform<int64_t>(absl::BitGen(), 1, 1'000)) * kMillion;
}

}  // namespace

SessionCopy::SessionCopy(Head head, server::Store& store)
    : head_(std::move(head)),
      key_(absl::Uniform<server::SessionKey>(absl::BitGen(), 1, INT64_MAX)),
      transaction_(store.NewSessionTransaction({head_.project(), head_.id()})),
      writer_(transaction_ ? static_cast<server::StoreWriter&>(*transaction_) : store) {}

absl::StatusOr<std::unique_ptr<SessionCopy>> SessionCopy::Begin(const Head& head,
                                                                server::Store& store) {
  std::unique_ptr<SessionCopy> copy(new SessionCopy(head, store));
  if (copy->transaction_) {
    NATGRAD_RETURN_IF_ERROR(
        copy->transaction_->Begin(server::SessionTransaction::IfLocked::kWait).status());
  }
  copy->unfinished_ = true;
  NATGRAD_ASSIGN_OR_RETURN(const auto taken,
                           copy->writer_.FindSession({head.project(), head.id()}));
  if (taken) return absl::AlreadyExistsError(NameOf(head) + " was created during the restore");
  // The status goes first. If this process is killed, the SQLite store finds the unfinished copy at
  // its next start as a status without a session.
  copy->Write({.status = {{head.state(), head.status()}}});
  return copy;
}

SessionCopy::~SessionCopy() {
  if (!unfinished_) return;
  writer_.Await(writer_.Write({.session = key_, .deletion = true})).IgnoreError();
  if (transaction_) transaction_->Commit().IgnoreError();
}

absl::Status SessionCopy::Add(const Part& part) {
  if (part.has_trials()) return AddTrials(part.trials());
  if (part.has_attachments()) return AddAttachments(part.attachments());
  if (part.has_measurements()) return AddMeasurements(part.measurements());
  if (part.has_milestones()) return AddMilestones(part.milestones());
  return part.has_events() ? AddEvents(part.events()) : AddSnapshot(part.snapshot());
}

server::WriteId SessionCopy::Write(server::Change change) {
  change.session = key_;
  change.builds_on = last_write_;
  return last_write_ = writer_.Write(std::move(change));
}

absl::Status SessionCopy::Finish(Origin origin) {
  const server::SessionName name = {head_.project(), head_.id()};
  server::Change change{.creation = {{name, head_.definition()}}};
  if (origin == Origin::kBackup) {
    NATGRAD_ASSIGN_OR_RETURN(const int64_t spent, writer_.FindSpentIds(name));
    change.spent_ids = {name, LastIdToSkip(std::max(spent, last_trial_))};
  }
  NATGRAD_RETURN_IF_ERROR(writer_.Await(Write(std::move(change))));
  NATGRAD_ASSIGN_OR_RETURN(const auto stored, writer_.FindSession(name));
  NATGRAD_RETURN_IF_ERROR(Check(stored && IsSame(*stored, head_), "settings"));
  unfinished_ = false;
  return transaction_ ? transaction_->Commit() : absl::OkStatus();
}

absl::Status SessionCopy::AddTrials(const Trials& trials) {
  server::Change change;
  for (const Trials::Row& row : trials.rows()) change.trials.push_back(ToRow(row));
  NATGRAD_RETURN_IF_ERROR(writer_.Await(Write(std::move(change))));
  NATGRAD_ASSIGN_OR_RETURN(
      const auto stored, writer_.ListTrials(key_, last_trial_, {}, {trials.rows_size(), SIZE_MAX}));
  if (!stored.rows.empty()) last_trial_ = stored.rows.back().id;
  const auto same = [](const server::TrialRow& row, const Trials::Row& original) {
    const server::TrialRow other = ToRow(original);
    return row.id == other.id && row.state == other.state && row.open == other.open &&
           row.value == other.value && row.body == other.body;
  };
  return Check(std::ranges::equal(stored.rows, trials.rows(), same), "trials");
}

absl::Status SessionCopy::AddAttachments(const Attachments& attachments) {
  std::vector<server::AttachmentRow> rows;
  for (const Attachments::Row& row : attachments.rows()) {
    rows.push_back({row.trial_id(), row.body()});
  }
  NATGRAD_RETURN_IF_ERROR(writer_.Await(Write({.attachments = rows})));
  NATGRAD_ASSIGN_OR_RETURN(
      const auto stored,
      writer_.ListAttachments(key_, last_attachment_, {attachments.rows_size(), SIZE_MAX}));
  if (!stored.rows.empty()) last_attachment_ = stored.rows.back().trial_id;
  return Check(stored.rows == rows, "attachments");
}

absl::Status SessionCopy::AddMeasurements(const Measurements& measurements) {
  std::vector<server::MeasurementRow> rows;
  for (const Measurements::Row& row : measurements.rows()) {
    rows.push_back({row.trial_id(), row.place(), row.body()});
  }
  NATGRAD_RETURN_IF_ERROR(writer_.Await(Write({.measurements = rows})));
  NATGRAD_ASSIGN_OR_RETURN(
      const auto stored,
      writer_.ListMeasurements(key_, last_measurements_.trial_id, last_measurements_.place,
                               {measurements.rows_size(), SIZE_MAX}));
  if (!stored.rows.empty()) last_measurements_ = stored.rows.back();
  return Check(stored.rows == rows, "measurements");
}

absl::Status SessionCopy::AddEvents(const Events& events) {
  for (const Events::Row& row : events.rows()) Write({.event = ToRow(row)});
  NATGRAD_RETURN_IF_ERROR(writer_.Await(last_write_));
  NATGRAD_ASSIGN_OR_RETURN(
      const auto stored, writer_.ListEvents(key_, last_revision_, {events.rows_size(), SIZE_MAX}));
  if (!stored.rows.empty()) last_revision_ = stored.rows.back().revision;
  const auto same = [](const server::EventRow& row, const Events::Row& original) {
    const server::EventRow other = ToRow(original);
    return row.revision == other.revision && row.request_hash == other.request_hash &&
           row.body == other.body;
  };
  return Check(std::ranges::equal(stored.rows, events.rows(), same), "events");
}

absl::Status SessionCopy::AddMilestones(const Milestones& milestones) {
  std::vector<server::MilestoneRow> rows;
  for (const Milestones::Row& row : milestones.rows()) rows.push_back({row.place(), row.body()});
  NATGRAD_RETURN_IF_ERROR(writer_.Await(Write({.milestones = rows})));
  NATGRAD_ASSIGN_OR_RETURN(const auto stored, writer_.ListMilestones(key_));
  return Check(stored == rows, "milestones");
}

absl::Status SessionCopy::AddSnapshot(const std::string& snapshot) {
  NATGRAD_RETURN_IF_ERROR(writer_.Await(Write({.snapshot = snapshot})));
  NATGRAD_ASSIGN_OR_RETURN(const auto stored, writer_.FindSnapshot(key_));
  return Check(stored == snapshot, "snapshot");
}

absl::Status SessionCopy::Check(bool same, const char* what) const {
  if (same) return absl::OkStatus();
  return absl::DataLossError(
      absl::StrCat("the ", what, " of ", NameOf(head_), " did not read back as written"));
}

bool IsSame(const server::SessionRow& row, const Head& head) {
  return row.definition == head.definition() && row.status.state == head.state() &&
         row.status.body == head.status();
}

std::string NameOf(const Head& head) {
  return absl::StrCat("session \"", head.id(), "\" of project \"", head.project(), "\"");
}

}  // namespace natgrad::backup
