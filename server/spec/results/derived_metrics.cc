#include "server/spec/results/derived_metrics.h"

#include <algorithm>
#include <cmath>

#include "core/space/formulas/conditions.h"
#include "server/spec/results/rounding.h"

namespace natgrad::server {
namespace {

// Rounding to five digits moves a number by at most half of this share. The other half leaves room
// for a formula's curvature, which the tolerance ignores.
constexpr double kFiveDigitTolerance = 1e-4;

double ToleranceOfNumber(double number) {
  return std::max(kFiveDigitTolerance * std::abs(number), 2 * RoundingAllowance(number));
}

}  // namespace

DerivedMetrics::DerivedMetrics(const Space& space, const Point& point, const MetricValues& metrics)
    : space_(space) {
  if (space.derived().empty()) return;
  numbers_ = point;
  absent_ = space.conditions().InactiveVariables(point);
  for (const std::string& name : space.derived().metric_names()) {
    const auto metric = metrics.find(name);
    absent_.push_back(metric == metrics.end());
    numbers_.push_back(metric == metrics.end() ? 0 : metric->second);
  }
}

void DerivedMetrics::WriteTo(MetricValues& metrics) const {
  for (const DerivedValues::Entry& entry : space_.derived().entries()) {
    if (const std::optional<double> value = entry.formula.Evaluate(inputs())) {
      // Processors differ in the sign of a computed NaN, which would change a result's hash.
      metrics[entry.name] = std::isnan(*value) ? NAN : *value;
    } else {
      metrics.erase(entry.name);
    }
  }
}

// A formula may read metrics in a branch that is not taken here. So the missing ones are supplied
// one after another, and the one that at last gives the formula a value is needed.
std::optional<std::string> DerivedMetrics::MissingMetric(const DerivedValues::Entry& entry) const {
  if (entry.formula.Evaluate(inputs())) return std::nullopt;
  std::vector<bool> absent = absent_;
  for (const int input : entry.formula.inputs()) {
    if (input < space_.size() || !absent[input]) continue;
    absent[input] = false;
    if (entry.formula.Evaluate({numbers_, &absent})) {
      return space_.derived().metric_names()[input - space_.size()];
    }
  }
  return std::nullopt;
}

// A difference of two close metrics keeps few of their digits, so the tolerance follows each
// input's rounding through the formula's slope.
bool DerivedMetrics::Agrees(const DerivedValues::Entry& entry, double told) const {
  std::vector<double> slopes;
  const std::optional<double> value = entry.formula.Differentiate(inputs(), slopes);
  if (!value) return true;
  if (!std::isfinite(*value) || !std::isfinite(told)) {
    return std::isfinite(*value) == std::isfinite(told);
  }
  double tolerance = ToleranceOfNumber(told);
  for (size_t i = 0; i < slopes.size(); ++i) {
    const int input = entry.formula.inputs()[i];
    if (input < space_.size() && space_.variable(input).discrete()) continue;
    const double effect = std::abs(slopes[i]) * ToleranceOfNumber(numbers_[input]);
    if (std::isfinite(effect)) tolerance += effect;
  }
  return std::abs(told - *value) <= tolerance;
}

void DeriveFromParameters(const Space& space, const Point& point, MetricValues& derived) {
  if (space.derived().empty()) return;
  DerivedMetrics(space, point, {}).WriteTo(derived);
  for (const DerivedValues::Entry& entry : space.derived().entries()) {
    if (!entry.of_parameters) derived.erase(entry.name);
  }
}

}  // namespace natgrad::server
