// Implements a store's writes once for both SQL databases.
#pragma once

#include <span>

#include "server/store/sql.h"
#include "server/store/store.h"

namespace natgrad::server {

// Runs the statements that store `changes`. For a deleted session it calls `purge`, which is
// responsible for the rows that can be many: trials, attachments, measurements and events.
absl::Status WriteChanges(std::span<const Change> changes, SqlWriter& to,
                          const std::function<absl::Status(SessionKey)>& purge);

}  // namespace natgrad::server
