#pragma once

#include <span>

#include "server/store/sql.h"
#include "server/store/store.h"

namespace natgrad::server {

// Runs the statements that store the changes. Of a deletion it leaves the trials and the events
// to `purge`.
absl::Status WriteChanges(std::span<const Change> changes, SqlWriter& to,
                          const std::function<absl::Status(SessionKey)>& purge);

}  // namespace natgrad::server
