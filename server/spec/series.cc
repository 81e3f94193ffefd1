#include "server/spec/series.h"

#include <array>
#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/space/space.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// Returns the three digits of the `index`-th value of a series that has `count` values in a decade.
int SeriesDigits(int count, int index) {
  // E24 and the series within it are listed, since eight of its values differ from 10^(index / 24).
  constexpr std::array kE24 = {100, 110, 120, 130, 150, 160, 180, 200, 220, 240, 270, 300,
                               330, 360, 390, 430, 470, 510, 560, 620, 680, 750, 820, 910};
  if (count <= kE24.size()) return kE24[index * kE24.size() / count];
  const int digits = static_cast<int>(std::lround(100 * std::pow(10, 1.0 * index / count)));
  return digits == 919 ? 920 : digits;  // The standard's one exception, in E192.
}

absl::Status CheckSeries(const v1::Real& real) {
  if (!v1::Series_IsValid(real.series())) return FieldError("series", "is unknown");
  if (real.has_step()) return FieldError("series", "cannot be combined with a step");
  if (!real.values().empty()) return FieldError("series", "cannot be combined with values");
  if (!std::isfinite(real.lower())) return FieldError("lower", "must be finite");
  if (!std::isfinite(real.upper())) return FieldError("upper", "must be finite");
  if (real.lower() <= 0) return FieldError("lower", "must be above 0 for a series");
  if (real.lower() > real.upper()) {
    return FieldError("lower", absl::StrCat(NumberText(real.lower()), " is above the upper bound ",
                                            NumberText(real.upper())));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<double>> SeriesValues(const v1::Real& real) {
  NATGRAD_RETURN_IF_ERROR(CheckSeries(real));
  const int count = real.series();
  // A decade to spare at each end covers the rounding of the logarithm.
  const int first = static_cast<int>(std::floor(std::log10(real.lower()))) - 1;
  const int last = static_cast<int>(std::floor(std::log10(real.upper()))) + 1;
  std::vector<double> values;
  for (int decade = first; decade <= last; ++decade) {
    for (int index = 0; index < count; ++index) {
      double value = 0;
      if (absl::SimpleAtod(absl::StrCat(SeriesDigits(count, index), "e", decade - 2), &value) &&
          value >= real.lower() && value <= real.upper()) {
        values.push_back(value);
      }
    }
  }
  NATGRAD_RETURN_IF_ERROR(CheckSize("series", values.size(), kMaxOptions, "values in the bounds"));
  if (!values.empty()) return values;
  return FieldError(
      "series", absl::StrCat("E", count, " has no value from ", NumberText(real.lower()), " to ",
                             NumberText(real.upper())));
}

}  // namespace natgrad::server
