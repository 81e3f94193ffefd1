#include "server/spec/results/limit_reading.h"

#include <cmath>

#include "absl/strings/str_cat.h"

namespace natgrad::server {

double LimitReading::Excess() const {
  return upper ? FiniteDifference(value, limit) : FiniteDifference(limit, value);
}

std::optional<double> LimitReading::NaturalScale() const {
  if (limit != 0) return std::abs(limit);
  if (width > 0) return width;
  return std::nullopt;
}

v1::Limit LimitReading::View() const {
  v1::Limit view;
  view.set_kind(metric != nullptr ? v1::LIMIT_KIND_METRIC : v1::LIMIT_KIND_TOLD);
  view.set_name(metric != nullptr ? *metric : absl::StrCat("constraints[", index, "]"));
  view.set_upper(upper);
  view.set_limit(limit);
  view.set_value(value);
  if (Excess() > 0) view.set_excess(Excess());
  return view;
}

std::vector<LimitReading> ReadLimits(const Goal& goal, const v1::Trial& completed) {
  std::vector<LimitReading> readings;
  readings.reserve(completed.constraints_size() + goal.constraints().size());
  for (int i = 0; i < completed.constraints_size(); ++i) {
    readings.push_back({.index = i, .value = completed.constraints(i)});
  }
  for (const v1::Constraint& range : goal.constraints()) {
    const bool two_sided = range.has_lower() && range.has_upper();
    const auto add = [&](bool upper, double limit) {
      readings.push_back({.metric = &range.metric(),
                          .upper = upper,
                          .limit = limit,
                          .width = two_sided ? FiniteDifference(range.upper(), range.lower()) : 0,
                          .value = completed.metrics().at(range.metric())});
    };
    if (range.has_lower()) add(/*upper=*/false, range.lower());
    if (range.has_upper()) add(/*upper=*/true, range.upper());
  }
  return readings;
}

}  // namespace natgrad::server
