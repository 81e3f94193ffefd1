#include "core/space/decimal_grid.h"

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string>

#include "absl/numeric/int128.h"
#include "absl/strings/str_format.h"

namespace natgrad {
namespace {

struct Decimal {
  int64_t units = 0;
  int exponent = 0;
};

Decimal ShortestDecimal(double number) {
  std::array<char, 32> buffer{};
  char* const begin = buffer.data();
  std::string text(
      begin,
      std::to_chars(begin, begin + buffer.size(), number, std::chars_format::scientific).ptr);
  std::erase(text, '.');
  const size_t mark = text.find('e');
  const int digits = static_cast<int>(mark) - (text.starts_with('-') ? 1 : 0);
  return {std::stoll(text), std::stoi(text.substr(mark + 1)) - (digits - 1)};
}

// Rewrites the decimal with a smaller exponent. Returns false if its units would overflow.
bool LowerExponent(Decimal& decimal, int exponent) {
  for (; decimal.exponent > exponent; --decimal.exponent) {
    if (__builtin_mul_overflow(decimal.units, 10, &decimal.units)) return false;
  }
  return true;
}

double NearestDouble(__int128 units, int exponent) {
  // Both operands are exact here, so the one operation rounds correctly.
  constexpr int64_t kExactUnits = int64_t{1} << 53U;
  if (-kExactUnits <= units && units <= kExactUnits && std::abs(exponent) <= 22) {
    double power = 1;
    for (int i = 0; i < std::abs(exponent); ++i) power *= 10;
    const auto exact = static_cast<double>(static_cast<int64_t>(units));
    return exponent < 0 ? exact / power : exact * power;
  }
  return std::strtod(absl::StrFormat("%de%d", absl::int128(units), exponent).c_str(), nullptr);
}

}  // namespace

DecimalGrid::DecimalGrid(double first, double step) : first_(first), step_(step) {
  Decimal start = ShortestDecimal(first);
  Decimal stride = ShortestDecimal(step);
  if (first == 0) start.exponent = stride.exponent;
  if (LowerExponent(start, stride.exponent) && LowerExponent(stride, start.exponent)) {
    first_units_ = start.units;
    step_units_ = stride.units;
    exponent_ = start.exponent;
  }
}

double DecimalGrid::operator[](int64_t index) const {
  if (step_units_ == 0) return std::fma(static_cast<double>(index), step_, first_);
  return NearestDouble(first_units_ + static_cast<__int128>(index) * step_units_, exponent_);
}

}  // namespace natgrad
