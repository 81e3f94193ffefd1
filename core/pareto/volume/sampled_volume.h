// Estimates a hypervolume that is too expensive to compute.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/pareto/dominance.h"
#include "core/pareto/volume/exact_volume.h"

namespace natgrad {

struct SampledVolume {
  // For each count asked for, the volume of that many vectors from the start. It never falls.
  std::vector<WideVolume> volumes;
  WideVolume standard_error = 0;  // Of the last volume.
};

// The estimates are unbiased, and the same in every call. `counts` must rise, and end with the
// number of vectors. The time is that of about `steps` looks at a vector, or linear in the number
// of vectors if that is more.
SampledVolume SampleVolume(std::span<const Values> vectors, const Values& reference,
                           std::span<const size_t> counts, int64_t steps);

}  // namespace natgrad
