#include "core/importance/region/variable_range.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/importance/region/inputs.h"

namespace natgrad::importance {

VariableRange::VariableRange(Variable variable)
    : variable_(std::move(variable)), lower_(variable_.lower()), upper_(variable_.upper()) {}

VariableRange::VariableRange(Variable variable, double center, double reach)
    : variable_(std::move(variable)), lower_(center), upper_(center) {
  if (variable_.kind() == Variable::Kind::kUnordered || variable_.levels() == 2) return;
  const double place = ToOwnScale(variable_, center);
  lower_ = std::min(center, FromOwnScale(variable_, place - reach * UsualRange(variable_)));
  upper_ = std::max(center, FromOwnScale(variable_, place + reach * UsualRange(variable_)));
  if (!variable_.discrete()) return;
  const int64_t level = variable_.NearestLevel(center);
  lower_ = std::min(lower_, variable_.Value(std::max<int64_t>(level - 1, 0)));
  upper_ = std::max(upper_, variable_.Value(std::min(level + 1, variable_.levels() - 1)));
}

double VariableRange::FromUnit(double unit) const {
  if (lower_ == variable_.lower() && upper_ == variable_.upper()) return variable_.FromUnit(unit);
  if (!variable_.discrete()) {
    const double place =
        std::lerp(ToOwnScale(variable_, lower_), ToOwnScale(variable_, upper_), unit);
    return std::clamp(FromOwnScale(variable_, place), lower_, upper_);
  }
  const int64_t first = variable_.NearestLevel(lower_);
  const int64_t last = variable_.NearestLevel(upper_);
  return variable_.Value(std::min(last, first + static_cast<int64_t>(unit * (last - first + 1))));
}

}  // namespace natgrad::importance
