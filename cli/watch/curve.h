// The chart of the best value, or of the hypervolume, that `natgrad watch` draws in a terminal.
#pragma once

#include <string>
#include <vector>

#include "natgrad/v1/front.pb.h"
#include "natgrad/v1/overview.pb.h"

namespace natgrad::cli {

// Draws the best value against the number of results, in block characters with labelled axes. No
// line is wider than `columns`, unless that leaves no room. Empty: no trial has been feasible.
std::vector<std::string> CurveLines(const v1::Overview& overview, size_t columns);

// The same for the hypervolume of a front after so many results. Empty: it has no hypervolume.
std::vector<std::string> CurveLines(const v1::Front& front, int64_t results, size_t columns);

}  // namespace natgrad::cli
