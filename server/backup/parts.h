// Reads a store as a sequence of parts of bounded size. Backing up and restoring both pass such a
// sequence from a source to a sink, so neither holds a whole session in memory.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "server/backup/parts.pb.h"
#include "server/store/store.h"

namespace natgrad::backup {

// Receives one part. Returning an error ends the sequence.
using PartSink = std::function<absl::Status(const Part&)>;
// Passes all parts to a sink, and the same parts each time that it is called.
using PartSource = std::function<absl::Status(const PartSink&)>;

// Passes the sessions of `project`, or of all projects if it is unset, to `sink`. The reader must
// come from Store::Freeze, so that the parts are consistent.
absl::Status ReadParts(server::StoreReader& reader, const std::optional<std::string>& project,
                       const PartSink& sink);

server::TrialRow ToRow(const Trials::Row& row);
server::EventRow ToRow(const Events::Row& row);

// Counts the sessions and trials in a sequence of parts.
struct Tally {
  void Add(const Part& part);
  // Such as "2 sessions and 1 trial".
  std::string Text() const;

  int64_t sessions = 0;
  int64_t trials = 0;
};

}  // namespace natgrad::backup
