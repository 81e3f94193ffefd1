// A result's origin names the evaluation that it came from. In a noisy session two evaluations may
// give equal numbers, so only equal origins show that an imported result is a copy of a stored one.
#pragma once

#include <cstddef>
#include <string>

#include "absl/strings/str_cat.h"
#include "natgrad/v1/trial.pb.h"

namespace natgrad::server {

inline constexpr size_t kMaxOriginBytes = 1024;

// Returns the origin for a copy of this trial, as Trial.origin defines it, or "" if the trial has
// never had a result.
inline std::string OriginOfCopy(const v1::Trial& trial) {
  if (!trial.origin().empty()) return trial.origin();
  if (trial.state() != v1::TRIAL_STATE_COMPLETED && trial.state() != v1::TRIAL_STATE_FAILED &&
      trial.state() != v1::TRIAL_STATE_RETRACTED) {
    return "";
  }
  return absl::StrCat("trial-", trial.id(), "-", trial.end_time().seconds(), "-",
                      trial.end_time().nanos());
}

}  // namespace natgrad::server
