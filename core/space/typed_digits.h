// How far rounding can have moved numbers that someone typed, or that a spreadsheet saved.
#pragma once

#include <span>
#include <vector>

namespace natgrad {

// The digits of the shortest decimal that reads back as this number.
int SignificantDigits(double number);

// Returns an error for each of some numbers that were written together: just under half a unit in
// its last digit. A short number may have lost trailing zeros, and so counts as long as the longest
// one. Zero is exact, and so are all numbers if none has four digits.
std::vector<double> TypingErrors(std::span<const double> numbers);

}  // namespace natgrad
