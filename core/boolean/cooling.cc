#include "core/boolean/cooling.h"

#include <cmath>

namespace natgrad {

double Cooling::Temperature(double progress) const {
  if (scheme == Scheme::kLinear) return std::lerp(first, last, progress);
  if (scheme == Scheme::kInverseLinear) return 1 / std::lerp(1 / first, 1 / last, progress);
  return first * std::pow(last / first, progress);
}

}  // namespace natgrad
