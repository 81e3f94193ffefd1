#pragma once

#include "absl/status/statusor.h"
#include "server/backup/parts.h"
#include "server/backup/session_copy.h"

namespace natgrad::backup {

// What to do about a name that the store has for another session, or for another state of it.
enum class Clash : uint8_t { kRefuse, kSkip };

struct Restored {
  Tally copied;
  // Sessions that the store had already: just so, as after an interrupted restore, or otherwise.
  int64_t same = 0;
  int64_t skipped = 0;
};

// Reads the source to its end, and looks for clashes, before it changes anything. Each session
// then arrives whole or not at all, so that it can be run again after an error.
absl::StatusOr<Restored> Restore(const PartSource& source, Origin origin, server::Store& store,
                                 Clash clash);

}  // namespace natgrad::backup
