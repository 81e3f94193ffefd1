// A backup is a sequence of parts of bounded size, whether it is in a store, a file or a stream.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "server/backup/parts.pb.h"
#include "server/store/store.h"

namespace natgrad::backup {

// An error ends the sequence.
using PartSink = std::function<absl::Status(const Part&)>;
// Gives the same parts each time that it is called.
using PartSource = std::function<absl::Status(const PartSink&)>;

// The reader must be frozen. With no project: all of them.
absl::Status ReadParts(server::StoreReader& reader, const std::optional<std::string>& project,
                       const PartSink& sink);

server::TrialRow ToRow(const Trials::Row& row);
server::EventRow ToRow(const Events::Row& row);

struct Tally {
  void Add(const Part& part);
  // Such as "2 sessions and 1 trial".
  std::string Text() const;

  int64_t sessions = 0;
  int64_t trials = 0;
};

}  // namespace natgrad::backup
