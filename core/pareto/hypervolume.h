// The hypervolume of a set of objective vectors: the volume of all points that one of them covers
// and that cover the reference point. A vector may be dominated, or lie beyond the reference point.
//
// There are two to six objectives, and the reference point is finite. No intermediate result
// overflows or underflows, so a volume is infinite only if it is too large for a double.
#pragma once

#include <optional>
#include <span>
#include <vector>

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

// For each of `counts`, the hypervolume of that many vectors from the start. The counts must rise,
// and end with the number of vectors, whose hypervolume is `final_volume`. The volumes are exact as
// far as a bounded amount of work reaches, and estimated from there on. They never fall.
std::vector<double> HypervolumeGrowth(std::span<const Values> vectors, const Values& reference,
                                      std::span<const size_t> counts, double final_volume);

}  // namespace natgrad
