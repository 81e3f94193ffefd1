#pragma once

#include <cstdint>
#include <string>

namespace natgrad::worker {

// Why a scheduler's job ended before its simulation did. Whatever the simulator printed or returned
// is then no result.
struct CutOff {
  enum class Kind : uint8_t {
    // The point is not to blame.
    kInterruption,
    // The point is to blame if it happens again and again.
    kKill,
    kFailure,
  };

  Kind kind = Kind::kInterruption;
  // Completes "the trial was".
  std::string reason;
};

}  // namespace natgrad::worker
