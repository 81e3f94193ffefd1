// Lets a list of numbers serve as one sort key, which a page token can also carry.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>

#include "absl/strings/str_cat.h"

namespace natgrad::server {

// Returns hexadecimal digits that compare as the lists do, number by number. No number may be NaN.
inline std::string SortableText(std::span<const double> numbers) {
  constexpr uint64_t kSignBit = uint64_t{1} << 63U;
  std::string text;
  for (const double number : numbers) {
    const auto bits = std::bit_cast<uint64_t>(number);
    // The bits of a double rise with its magnitude. Both zeros get the same digits.
    absl::StrAppend(&text, absl::Hex(number < 0 ? ~bits : bits | kSignBit, absl::kZeroPad16));
  }
  return text;
}

}  // namespace natgrad::server
