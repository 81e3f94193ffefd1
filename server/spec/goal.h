#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/outcome.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::server {

// What a result makes of a trial.
struct Verdict {
  // Only the state, value, constraints, metrics, gradient, residuals, feasibility, reason and kind
  // of failure.
  v1::Trial trial;
  // For the caller, when the result was not taken at its word.
  std::string note;
};

// The lengths that a session's completed trials have set for all later ones.
struct ToldLengths {
  // Unset until a trial is completed.
  std::optional<int> constraints;
  // Zero until a trial is completed with residuals.
  int residuals = 0;
};

// A session's objective and constraints, which give meaning to metrics.
class Goal {
 public:
  // The spec must be complete.
  explicit Goal(const v1::Spec& spec);

  // Judges a success or a failure. A success must have the `lengths` that are set, and sets the
  // others. Errors name fields within the result.
  absl::StatusOr<Verdict> Judge(const v1::Result& result, ToldLengths& lengths) const;

  // Refuses a result's residuals unless the sum of their squares can be its objective.
  absl::Status CheckResiduals(const v1::Result& result) const;

  // Of a completed or failed trial, without its gradient and residuals.
  Outcome OutcomeOf(const v1::Trial& trial) const;

  const std::vector<v1::Constraint>& constraints() const { return constraints_; }

  // Turns a value into one to minimize, and back.
  double Orient(double value) const { return maximize_ ? -value : value; }

 private:
  // Whether a failure under another goal is a success under this one.
  bool NumbersOverrule(const v1::Result& failure, const v1::Trial& numbers,
                       std::optional<int> told_constraints) const;
  // The first number that is needed but not finite, in words; empty if there is none.
  absl::StatusOr<std::string> FindNonFinite(const v1::Trial& trial) const;

  std::string metric_;
  bool maximize_;
  std::vector<v1::Constraint> constraints_;
};

// left - right, or the nearest finite number if that overflows.
double FiniteDifference(double left, double right);

// A finished trial's result in words, such as "the value 1.5".
std::string DescribeResult(const v1::Trial& trial);

}  // namespace natgrad::server
