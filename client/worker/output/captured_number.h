// Checks that a pattern's group captured a whole number, and not a fragment of one.
#pragma once

#include <cstddef>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace natgrad::worker {

// What a pattern says about the edges of its group.
struct GroupEdges {
  // Whether the pattern itself says where the number starts or ends, even among digits.
  bool fixes_start = false;
  bool fixes_end = false;
  // Whether the group takes fractions, so that a comma behind it may be a decimal comma.
  bool takes_fractions = false;
  // Whether the group takes a minus sign, so that its author does not want a magnitude.
  bool takes_minus = false;
};

struct CapturedNumber {
  // Where the whole number stands in the output. It may be longer than the capture.
  size_t start = 0;
  size_t end = 0;
  absl::StatusOr<double> value;
};

// Reads what a group captured from `start` to `end` of `text`. A capture that was cut at an
// exponent is completed. Any other fragment of a number, such as 12.5 of -12.5, is an error.
CapturedNumber ReadCapture(absl::string_view text, size_t start, size_t end, GroupEdges edges);

}  // namespace natgrad::worker
