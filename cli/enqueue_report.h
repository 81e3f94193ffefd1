// Enqueues designs and works out what to tell the user, for `natgrad enqueue` and for jobs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"

namespace natgrad::cli {

struct EnqueueReport {
  int64_t added = 0;
  int64_t already_there = 0;
  // The trial of each design, in order.
  std::vector<int64_t> trial_ids;
  // Says that the budget keeps designs from running, and what to do. Empty: it does not.
  std::string budget_warning;
  // The session as it stands afterwards.
  v1::Session session;
};

// `designs` may be empty.
absl::StatusOr<EnqueueReport> EnqueueAndReport(const client::Session& session,
                                               const std::vector<v1::Design>& designs,
                                               client::Draws draws);

}  // namespace natgrad::cli
