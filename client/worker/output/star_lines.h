// Tells a decorative line of stars (a "rule") from a Fortran number that overflowed its field,
// which is also printed as stars.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "absl/strings/string_view.h"

namespace natgrad::worker {

enum class StarLine : uint8_t {
  kNone,      // The line has more than stars, or nothing.
  kOverflow,  // It is short, follows a label, or is as wide as the numbers above it.
  kFrame,     // One of two equal lines around some text.
  kLong,      // Wider than a field, though several fields could have run together.
  kRepeat,    // Equal to the lines of an earlier frame.
  kUnclear,
};

// Returns the kind of each line.
std::vector<StarLine> ClassifyStarLines(const std::vector<absl::string_view>& lines);

// Returns a pointer to the first star of each decorative line of `text`: kFrame, kLong or kRepeat.
std::set<const char*> FindRulesOfStars(absl::string_view text);

}  // namespace natgrad::worker
