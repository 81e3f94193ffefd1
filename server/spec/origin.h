// Under noise, equal numbers do not show that one result is a copy of another. Equal origins do.
#pragma once

#include <cstddef>
#include <string>

#include "absl/strings/str_cat.h"
#include "natgrad/v1/trial.pb.h"

namespace natgrad::server {

inline constexpr size_t kMaxOriginBytes = 1024;

// The origin that a copy of this trial has, as Trial.origin defines it. Empty without a result.
inline std::string OriginOfCopy(const v1::Trial& trial) {
  if (!trial.origin().empty()) return trial.origin();
  if (trial.state() != v1::TRIAL_STATE_COMPLETED && trial.state() != v1::TRIAL_STATE_FAILED) {
    return "";
  }
  return absl::StrCat("trial-", trial.id(), "-", trial.end_time().seconds(), "-",
                      trial.end_time().nanos());
}

}  // namespace natgrad::server
