#pragma once

#include <cstdint>

namespace natgrad::server {

// What each project may have. The last two count the sessions in one server's memory.
struct ProjectLimits {
  int64_t sessions = 100'000;
  int64_t running_trials = 1'000'000;
  // As the size of the optimizers' saved state.
  int64_t optimizer_bytes = int64_t{4} << 30U;
};

}  // namespace natgrad::server
