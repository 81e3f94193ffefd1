// Measures a front: its extent, its hypervolume, and how that has grown.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/pareto/front_keeper.h"
#include "core/pareto/hypervolume.h"

namespace natgrad {

struct FrontSummary {
  struct Growth {
    int64_t results = 0;
    double hypervolume = 0;
  };

  // The least and the greatest value of each objective among all members, and the reference point.
  // All three are empty if the front is.
  Values best;
  Values worst;
  Values reference;
  // Nothing if the front is empty, or if the volume is too large or too small for a double.
  std::optional<HypervolumeEstimate> hypervolume;
  // Oldest first, with at most 64 entries for each doubling of the results. The last entry has all
  // results and the hypervolume. Empty if there is no hypervolume.
  std::vector<Growth> growth;
};

// Takes a fraction of a second even for 100,000 members in six objectives.
FrontSummary Summarize(const FrontCopy& front);

// Whether `values` are worse than some threshold.
inline bool IsBeyondThresholds(const Values& values, const Values& thresholds) {
  return !Covers(values, thresholds);
}

// For each objective, its threshold if that is finite. Otherwise a tenth of the span beyond the
// worst of the vectors that are within the thresholds, or of all vectors if none is. Where that
// span is zero, the margin is a tenth of the value's magnitude, or 1 if the value is zero too.
// `vectors` must not be empty.
Values ReferencePoint(std::span<const Values> vectors, const Values& thresholds);

}  // namespace natgrad
