// The hypervolume of a set of objective vectors: the volume of all points that one of them covers
// and that cover the reference point. A vector may be dominated, or lie beyond the reference point.
#pragma once

#include <optional>
#include <span>

#include "core/pareto/dominance.h"

namespace natgrad {

// Exact. Its time grows steeply with more than three objectives.
double Hypervolume(std::span<const Values> vectors, const Values& reference);

// How much `added` would raise the hypervolume of `vectors`. Exact.
double HypervolumeGain(std::span<const Values> vectors, const Values& added,
                       const Values& reference);

struct HypervolumeEstimate {
  double volume = 0;
  std::optional<double> standard_error;  // Nothing if the volume is exact.
};

// Exact if that takes a bounded amount of work, and otherwise estimated by sampling.
HypervolumeEstimate BoundedHypervolume(std::span<const Values> vectors, const Values& reference);

}  // namespace natgrad
