// Attaches a delay to a temporary refusal, such as that of a rate limit: the time after which the
// caller should try again.
#pragma once

#include <chrono>
#include <optional>

#include "absl/status/status.h"

namespace natgrad {

absl::Status WithRetryHint(absl::Status refusal, std::chrono::microseconds delay);

// Returns the delay that WithRetryHint attached to `status`, if any.
std::optional<std::chrono::microseconds> RetryHintOf(const absl::Status& status);

}  // namespace natgrad
