// The objectives and the constraints that a session declares over its metrics.
#pragma once

#include <string>
#include <vector>

#include "core/outcome.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::server {

// The metric that a plain value is, unless the spec names another objective.
inline constexpr char kValueMetric[] = "value";

// Translates between the user's terms (named metrics, directions, lower and upper limits) and the
// optimizer's (values to minimize, and constraints that must not be positive).
class Goal {
 public:
  // The spec must have passed CompleteSpec.
  explicit Goal(const v1::Spec& spec);

  const std::vector<v1::Objective>& objectives() const { return objectives_; }
  bool has_several_objectives() const { return objectives_.size() > 1; }
  const std::vector<v1::Constraint>& constraints() const { return constraints_; }

  // These three describe the first objective, to which a plain value, a gradient and residuals
  // belong: its metric's name, its direction, and whether it is one of Spec.derived.
  const std::string& metric() const { return objectives_.front().metric(); }
  bool maximizes() const { return objectives_.front().direction() == v1::DIRECTION_MAXIMIZE; }
  bool is_derived() const { return derived_; }

  // Turns a value of an objective into one to minimize, or the other way round.
  double Orient(double value, size_t objective = 0) const {
    return objectives_[objective].direction() == v1::DIRECTION_MAXIMIZE ? -value : value;
  }

  // Returns the thresholds as Problem::thresholds holds them.
  std::vector<double> Thresholds() const;

  // Returns a completed or failed trial in the optimizer's terms, without gradient and residuals.
  Outcome OutcomeOf(const v1::Trial& trial) const;

 private:
  std::vector<v1::Objective> objectives_;
  bool derived_;
  std::vector<v1::Constraint> constraints_;
};

// Returns left - right, or the nearest finite number if that overflows.
double FiniteDifference(double left, double right);

}  // namespace natgrad::server
