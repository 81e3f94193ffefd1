// The quotas of a project, which flags of `natgrad serve` set.
#pragma once

#include <cstdint>

namespace natgrad::server {

// `running_trials` and `optimizer_bytes` count only the sessions in one server's memory.
struct ProjectLimits {
  int64_t sessions = 100'000;
  int64_t running_trials = 1'000'000;
  // Measured as the size of the optimizers' saved state.
  int64_t optimizer_bytes = int64_t{4} << 30U;
};

}  // namespace natgrad::server
