#pragma once

#include <cstdint>

namespace natgrad {

// A cooling schedule: how a temperature falls from `first` to `last`, which are both positive.
struct Cooling {
  enum class Scheme : uint8_t {
    kGeometric,
    kLinear,
    kInverseLinear,  // 1 / T is linear, so most of the time is spent cold.
  };

  // `progress` runs from 0 to 1.
  double Temperature(double progress) const;

  double first = 1;
  double last = 1;
  Scheme scheme = Scheme::kGeometric;
};

}  // namespace natgrad
