// Decides which tokens of a line are values: numbers, and the marks of missing ones.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"

namespace natgrad::worker {

// A number, or a mark such as "None" that stands where a number should be.
struct LineValue {
  enum class Kind : uint8_t {
    kNumber,
    kMissing,
    // The next two may mean either that all went well or that the result is missing. The first
    // reads like a status, as in "error: none"; the second like a quantity, as in "error = None".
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
  // The "=" or ":" that ends the line, whose value may be on the next line. Zero if there is none.
  char open_separator = 0;
};

// Finds the values of one line. A remark such as "Warnings: none" is not a value.
LineValues ValuesOfLine(absl::string_view line);

}  // namespace natgrad::worker
