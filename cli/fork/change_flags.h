// The flags of `natgrad fork` that change a session, in place of a job file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/command.h"
#include "client/cpp/client.h"

namespace natgrad::cli {

struct ChangeFlags {
  std::optional<std::string> name;
  std::vector<std::string> bounds;
  std::vector<std::string> constraints;
  std::vector<std::string> rules;
  std::vector<std::string> dropped_rules;
  std::vector<std::string> derived;
  // From --minimize and --maximize, in the order of the command line.
  std::vector<std::pair<std::string, v1::Direction>> objectives;
  std::vector<std::string> thresholds;
  std::optional<std::string> algorithm;
  std::optional<uint64_t> seed;
  bool stop_early = false;
  bool no_stop_early = false;
  std::optional<int64_t> max_evaluations;
  std::optional<int64_t> max_stall;
  std::optional<double> target;
};

// The command must have a positional argument JOB, which these flags exclude.
void AddChangeFlags(Command& command, ChangeFlags& changes);

// Forks `source` with these changes. An error names the flag at fault. A threshold or
// `stop_early` that the fork loses although no flag names it is noted on standard error.
absl::StatusOr<v1::ForkSessionResponse> ForkByFlags(const client::Session& source,
                                                    const ChangeFlags& flags);

}  // namespace natgrad::cli
