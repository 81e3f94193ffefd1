// Refusals that pass by themselves, and say when.
#pragma once

#include <chrono>
#include <optional>

#include "absl/status/status.h"

namespace natgrad {

absl::Status WithRetryHint(absl::Status refusal, std::chrono::microseconds delay);

std::optional<std::chrono::microseconds> RetryHintOf(const absl::Status& status);

}  // namespace natgrad
