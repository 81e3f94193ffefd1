// A trial as the user names it on the command line: by its number, or as `best`.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::cli {

// Stands for `best` until the session is known.
inline constexpr int64_t kBestTrial = 0;

// Returns a trial's id or kBestTrial. An error begins with the name of `flag`.
absl::StatusOr<int64_t> ParseTrialChoice(const std::string& flag, const std::string& text);

// Returns the id that `choice` stands for. `best` is refused while no trial is feasible, and for a
// front of several trials, where it would pick one end.
absl::StatusOr<int64_t> ResolveTrialChoice(int64_t choice, const v1::Session& session);

}  // namespace natgrad::cli
