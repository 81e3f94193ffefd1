#include "client/cpp/tickets.h"

#include "base/field_error.h"

namespace natgrad::client {

void Tickets::Add(const v1::Trial& trial) {
  const std::lock_guard lock(mutex_);
  tickets_[trial.id()].insert(trial.ticket());
}

void Tickets::Remove(const v1::Result& result) {
  const std::lock_guard lock(mutex_);
  const auto held = tickets_.find(result.trial_id());
  if (held == tickets_.end()) return;
  held->second.erase(result.ticket());
  if (held->second.empty()) tickets_.erase(held);
}

absl::Status Tickets::Attach(v1::Result& result) {
  const std::lock_guard lock(mutex_);
  const auto held = tickets_.find(result.trial_id());
  if (!result.ticket().empty() || held == tickets_.end()) return absl::OkStatus();
  if (held->second.size() > 1) {
    return FieldError("ticket", "is required, as this handle was given two points under that id");
  }
  result.set_ticket(*held->second.begin());
  return absl::OkStatus();
}

}  // namespace natgrad::client
