#include "server/records/journal.h"

#include <ranges>

#include "base/status_macros.h"
#include "server/spec/limits.h"

namespace natgrad::server {

absl::Status Journal::Recover() {
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<RequestRow> requests,
                           store_->ListRequests(key_, kRememberedRequests));
  for (const RequestRow& request : std::views::reverse(requests)) receipts_.Add(request);
  return absl::OkStatus();
}

void Journal::Remember(int64_t revision, const storage::Event& event) {
  if (event.has_receipt())
    receipts_.Add({revision, ReceiptIndex::Hash(event.receipt().request_id())});
}

void Journal::Append(Change change, const storage::SessionStatus& status,
                     const storage::Event& event) {
  const int64_t revision = status.progress().revision();
  change.session = key_;
  change.builds_on = last_write_;
  change.status = {.state = status.progress().state(), .body = status.SerializeAsString()};
  change.event = {.revision = revision, .body = event.SerializeAsString()};
  if (event.has_receipt()) {
    change.event->request_hash = ReceiptIndex::Hash(event.receipt().request_id());
    receipts_.Add({revision, *change.event->request_hash});
  }
  last_write_ = store_->Write(std::move(change));
}

void Journal::AppendSnapshot(std::string snapshot) {
  last_write_ = store_->Write({.session = key_,
                               .builds_on = last_write_,
                               .snapshot = std::move(snapshot),
                               .dispensable = true});
}

absl::StatusOr<History> Journal::AwaitHistory() const {
  NATGRAD_RETURN_IF_ERROR(store_->Await(last_write_));
  return History(*store_, key_);
}

absl::StatusOr<std::optional<storage::Receipt>> Journal::FindReceipt(
    const std::string& request_id) const {
  const std::optional<int64_t> revision = receipts_.Find(request_id);
  if (!revision) return std::nullopt;
  NATGRAD_ASSIGN_OR_RETURN(const History history, AwaitHistory());
  NATGRAD_ASSIGN_OR_RETURN(const storage::Event event, history.ReadEvent(*revision));
  if (event.receipt().request_id() != request_id) return std::nullopt;
  return event.receipt();
}

}  // namespace natgrad::server
