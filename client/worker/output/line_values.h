// Decides which tokens of a line are values: numbers, and the marks of missing ones.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"

namespace natgrad::worker {

struct LineValue {
  enum class Kind : uint8_t {
    kNumber,
    kMissing,
    // These two may say that all went well, or that the result is missing. The first is written as
    // a status is, as in "error: none"; the second as a quantity is, as in "error = None".
    kEmptyStatus,
    kEmptyQuantity,
  };

  Kind kind;
  absl::string_view text;
  // The word in front of the value, or empty.
  absl::string_view label;
};

struct LineValues {
  std::vector<LineValue> values;
  // Whether a label without a number, as in "stress = singular", follows the last value.
  bool has_later_label = false;
  // The "=" or ":" that ends the line, whose value may stand on the next. Zero: there is none.
  char open_separator = 0;
};

// Remarks such as "Warnings: none" have no value.
LineValues ValuesOfLine(absl::string_view line);

}  // namespace natgrad::worker
