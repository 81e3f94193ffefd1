#include "server/spec/results/rounding.h"

#include <algorithm>
#include <cmath>

#include "core/space/typed_digits.h"

namespace natgrad::server {
namespace {

// A number with fewer digits, such as 1 or 0.25, is more likely exact than rounded. This threshold
// and the next are judgements of how people write numbers, and were not tuned.
constexpr int kLeastDigitsOfARoundedNumber = 5;
constexpr int kMostTypedDigits = 8;
// Some CSV readers miss a number that has all 17 digits by a few units in the last place.
constexpr double kParsingError = 2e-15;

// A spreadsheet's General format saves 11 characters: 0.000123457, 1234.567891 or 1.23E-05.
int DigitsThatASpreadsheetKeeps(int exponent) {
  if (exponent < -4 || exponent > 10) return 3;
  return 10 + std::min(exponent, 0);
}

}  // namespace

double RoundingAllowance(double read) {
  if (read == 0 || !std::isfinite(read)) return 0;
  const int exponent = std::floor(std::log10(std::abs(read)));
  int digits = SignificantDigits(read);
  if (digits < kLeastDigitsOfARoundedNumber) {
    digits = std::max(digits, DigitsThatASpreadsheetKeeps(exponent));
  }
  // Spreadsheets truncate after 15 digits, which loses up to a whole unit in the last place (and
  // trailing zeros may hide two of those digits). They round to fewer digits, which loses half a
  // unit.
  const double units_in_last_place = digits >= 13 ? 1 : 0.501;
  return std::max(units_in_last_place * std::pow(10.0, exponent + 1 - digits),
                  kParsingError * std::abs(read));
}

bool LooksComputed(double number) { return SignificantDigits(number) > kMostTypedDigits; }

bool MayBeCopyOf(double read, double written) {
  if (std::isnan(read)) return std::isnan(written);
  return read == written || std::abs(read - written) <= RoundingAllowance(read);
}

}  // namespace natgrad::server
