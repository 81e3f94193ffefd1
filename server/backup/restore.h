// Copies the sessions of a backup, or of another store, into a store.
#pragma once

#include "absl/status/statusor.h"
#include "server/backup/parts.h"
#include "server/backup/session_copy.h"

namespace natgrad::backup {

// What to do when the store already has a session of the same name that differs from the source's.
enum class Clash : uint8_t { kRefuse, kSkip };

// The outcome of a restore.
struct Restored {
  Tally copied;
  // Sessions that the store already had in the same state, as after an interrupted restore.
  int64_t same = 0;
  // Sessions that were left out because the store has a different one of the same name.
  int64_t skipped = 0;
};

// Reads the whole source and looks for clashes before changing anything. Each session is then
// stored whole or not at all, so a restore can be repeated after an error.
absl::StatusOr<Restored> Restore(const PartSource& source, Origin origin, server::Store& store,
                                 Clash clash);

}  // namespace natgrad::backup
