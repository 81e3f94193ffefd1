#include "server/spec/results/derived_metrics.h"

#include <algorithm>
#include <cmath>

#include "core/formula/needed_input.h"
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

std::optional<std::string> MetricName(const Space& space, std::optional<int> input) {
  if (!input) return std::nullopt;
  return space.derived().metric_names()[*input - space.size()];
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
  for (size_t input = point.size(); input < numbers_.size(); ++input) {
    if (std::isfinite(numbers_[input])) continue;
    if (unusable_.empty()) unusable_ = absent_;
    unusable_[input] = true;
  }
}

void DerivedMetrics::WriteTo(MetricValues& metrics) const {
  for (const DerivedValues::Entry& entry : space_.derived().entries()) {
    if (const std::optional<double> value = entry.formula.Evaluate(inputs())) {
      // A comparison or a minimum can turn a failed measurement into an ordinary number.
      const bool is_nan = std::isnan(*value) || (std::isfinite(*value) && NonFiniteMetric(entry));
      // Processors differ in the sign of a computed NaN, which would change a result's hash.
      metrics[entry.name] = is_nan ? NAN : *value;
    } else {
      metrics.erase(entry.name);
    }
  }
}

std::optional<std::string> DerivedMetrics::MissingMetric(const DerivedValues::Entry& entry) const {
  const auto is_metric = [this](int input) { return input >= space_.size(); };
  return MetricName(space_, FindNeededInput(entry.formula, inputs(), is_metric));
}

std::optional<std::string> DerivedMetrics::NonFiniteMetric(
    const DerivedValues::Entry& entry) const {
  if (unusable_.empty()) return std::nullopt;
  const auto is_present = [this](int input) { return !absent_[input]; };
  return MetricName(space_, FindNeededInput(entry.formula, {numbers_, &unusable_}, is_present));
}

// A difference of two close metrics keeps few of their digits, so the tolerance follows each
// input's rounding through the formula's slope.
bool DerivedMetrics::Agrees(const DerivedValues::Entry& entry, double told) const {
  std::vector<double> slopes;
  const std::optional<double> value = entry.formula.Differentiate(inputs(), slopes);
  if (!value || NonFiniteMetric(entry)) return true;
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
