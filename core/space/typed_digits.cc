#include "core/space/typed_digits.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "absl/strings/ascii.h"

namespace natgrad {
namespace {

// These two are judgements of how people write numbers, and were not tuned.
constexpr int kLeastRoundedDigits = 4;
constexpr int kLeastDigitsOfALongNumber = 5;

// Less than a half, so that two numbers which differ in their last digit never count as equal.
constexpr double kUnitsInLastDigit = 0.499;

}  // namespace

int SignificantDigits(double number) {
  std::array<char, 32> text{};
  char* const end =
      std::to_chars(text.begin(), text.end(), number, std::chars_format::scientific).ptr;
  return std::count_if(text.begin(), std::find(text.begin(), end, 'e'), absl::ascii_isdigit);
}

std::vector<double> TypingErrors(std::span<const double> numbers) {
  int longest = 0;
  for (const double number : numbers) longest = std::max(longest, SignificantDigits(number));
  std::vector<double> errors(numbers.size());
  if (longest < kLeastRoundedDigits) return errors;
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] == 0 || !std::isfinite(numbers[i])) continue;
    const int own = SignificantDigits(numbers[i]);
    const int digits = own < kLeastDigitsOfALongNumber ? longest : own;
    const double exponent = std::floor(std::log10(std::abs(numbers[i])));
    errors[i] = kUnitsInLastDigit * std::pow(10.0, exponent + 1 - digits);
  }
  return errors;
}

}  // namespace natgrad
