// The objective and the constraints that a session declares over its metrics.
#pragma once

#include <string>
#include <vector>

#include "core/outcome.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::server {

// The metric that a plain value is, unless the spec names another objective.
inline constexpr char kValueMetric[] = "value";

// Translates between the user's terms (named metrics, a direction, lower and upper limits) and the
// optimizer's (a value to minimize, and constraints that must not be positive).
class Goal {
 public:
  // The spec must have passed CompleteSpec.
  explicit Goal(const v1::Spec& spec);

  // The name of the metric that is the objective.
  const std::string& metric() const { return metric_; }
  bool maximizes() const { return maximize_; }
  // Whether the objective is one of Spec.derived.
  bool is_derived() const { return derived_; }
  const std::vector<v1::Constraint>& constraints() const { return constraints_; }

  // Turns a value of the objective into one to minimize, or the other way round.
  double Orient(double value) const { return maximize_ ? -value : value; }

  // Returns a completed or failed trial in the optimizer's terms, without gradient and residuals.
  Outcome OutcomeOf(const v1::Trial& trial) const;

 private:
  std::string metric_;
  bool maximize_;
  bool derived_;
  std::vector<v1::Constraint> constraints_;
};

// Returns left - right, or the nearest finite number if that overflows.
double FiniteDifference(double left, double right);

}  // namespace natgrad::server
