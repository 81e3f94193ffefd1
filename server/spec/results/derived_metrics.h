// Computes a trial's derived values from its point and its measured metrics.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/space/formulas/derived_values.h"
#include "core/space/space.h"
#include "google/protobuf/map.h"

namespace natgrad::server {

using MetricValues = google::protobuf::Map<std::string, double>;

// The derived values of one trial.
class DerivedMetrics {
 public:
  // The space must outlive this object. Entries of `metrics` with derived names are not read.
  DerivedMetrics(const Space& space, const Point& point, const MetricValues& metrics);

  // The inputs of the space's derived formulas.
  FormulaValues inputs() const { return {numbers_, &absent_}; }

  // Sets each derived value in `metrics`, and erases those that have no value. One that needs a
  // metric that is not finite is never finite itself.
  void WriteTo(MetricValues& metrics) const;

  // Returns a metric for want of which a derived value is absent. Returns nothing if it has a
  // value, or if it would still need an inactive parameter.
  std::optional<std::string> MissingMetric(const DerivedValues::Entry& entry) const;

  // Returns a metric that is not finite, and that a derived value needs. A metric in a branch that
  // is not taken is not needed.
  std::optional<std::string> NonFiniteMetric(const DerivedValues::Entry& entry) const;

  // Whether `told` may be the derived value, given that it and the formula's inputs may have been
  // rounded to five digits. Any number agrees with an absent value, and with one that has a
  // NonFiniteMetric.
  bool Agrees(const DerivedValues::Entry& entry, double told) const;

 private:
  const Space& space_;
  std::vector<double> numbers_;
  std::vector<bool> absent_;
  std::vector<bool> unusable_;  // Absent or not finite. Empty if all metrics are finite.
};

// Sets those derived values that depend on parameters alone.
void DeriveFromParameters(const Space& space, const Point& point, MetricValues& derived);

}  // namespace natgrad::server
