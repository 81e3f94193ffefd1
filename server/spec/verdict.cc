#include "server/spec/verdict.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// A value that is told beside residuals must equal their sum of squares within this share. Rounding
// to four digits moves the value by up to 5e-4, and the squares by up to 1e-3.
constexpr double kSumOfSquaresTolerance = 2e-3;

double SumOfSquares(const v1::Result& result) {
  return std::inner_product(result.residuals().begin(), result.residuals().end(),
                            result.residuals().begin(), 0.0);
}

// Describes the first residual that is not finite, or returns "" if all are.
std::string FindNonFiniteResidual(const v1::Result& result) {
  for (int i = 0; i < result.residuals_size(); ++i) {
    if (!std::isfinite(result.residuals(i))) {
      return absl::StrCat("residuals[", i, "] is ", NumberText(result.residuals(i)));
    }
  }
  return "";
}

absl::Status CheckSizes(const v1::Result& result) {
  NATGRAD_RETURN_IF_ERROR(CheckSize("failure", result.failure().size(), kMaxReasonBytes, "bytes"));
  NATGRAD_RETURN_IF_ERROR(
      CheckSize("constraints", result.constraints_size(), kMaxConstraints, "constraints"));
  NATGRAD_RETURN_IF_ERROR(CheckSize("metrics", result.metrics_size(), kMaxMetrics, "metrics"));
  NATGRAD_RETURN_IF_ERROR(
      CheckSize("residuals", result.residuals_size(), kMaxResiduals, "residuals"));
  for (const auto& [name, value] : result.metrics()) {
    if (const auto violation = ViolationOf(CheckName("metrics", name))) {
      return FieldError("metrics", "a name " + violation->cause);
    }
  }
  return absl::OkStatus();
}

bool SameNumber(double left, double right) {
  return left == right || (std::isnan(left) && std::isnan(right));
}

std::string MetricField(const std::string& name) { return absl::StrCat("metrics[\"", name, "\"]"); }

// Describes the first number that the goal needs and that is not finite, or returns "" if there is
// none. A missing number is an error.
absl::StatusOr<std::string> FindNonFinite(const Goal& goal, const v1::Trial& trial) {
  const auto value = trial.metrics().find(goal.metric());
  if (value == trial.metrics().end()) {
    return FieldError("value", absl::StrCat("is required, or else ", MetricField(goal.metric())));
  }
  if (!std::isfinite(value->second)) return "the value is " + NumberText(value->second);
  for (int i = 0; i < trial.constraints_size(); ++i) {
    if (!std::isfinite(trial.constraints(i))) {
      return absl::StrCat("constraints[", i, "] is ", NumberText(trial.constraints(i)));
    }
  }
  for (const v1::Constraint& constraint : goal.constraints()) {
    const auto metric = trial.metrics().find(constraint.metric());
    if (metric == trial.metrics().end()) {
      return FieldError(MetricField(constraint.metric()), "is required, as a constraint limits it");
    }
    if (!std::isfinite(metric->second)) {
      return absl::StrCat(MetricField(constraint.metric()), " is ", NumberText(metric->second));
    }
  }
  return "";
}

// Whether a result that failed for a non-finite number is a success under this goal, which may not
// need that number. It happens when a fork changes the objective or drops a constraint.
bool NumbersOverrule(const Goal& goal, const v1::Result& failure, const v1::Trial& numbers,
                     std::optional<int> told_constraints) {
  if (failure.failure_kind() != v1::FAILURE_KIND_NOT_FINITE) return false;
  const absl::StatusOr<std::string> non_finite = FindNonFinite(goal, numbers);
  return non_finite.ok() && non_finite->empty() &&
         told_constraints.value_or(numbers.constraints_size()) == numbers.constraints_size();
}

}  // namespace

absl::Status CheckResiduals(const Goal& goal, const v1::Result& result) {
  if (result.residuals().empty()) return absl::OkStatus();
  if (goal.maximizes()) {
    return FieldError("residuals", absl::StrCat("need an objective that is minimized, but \"",
                                                goal.metric(), "\" is maximized"));
  }
  const auto metric = result.metrics().find(goal.metric());
  if (!result.has_value() && metric == result.metrics().end()) return absl::OkStatus();
  const double told = result.has_value() ? result.value() : metric->second;
  const double sum = SumOfSquares(result);
  if (!std::isfinite(sum) || std::abs(told - sum) <= kSumOfSquaresTolerance * sum) {
    return absl::OkStatus();
  }
  return FieldError(
      result.has_value() ? "value" : MetricField(goal.metric()),
      absl::StrCat("is ", NumberText(told), " but the sum of the squared residuals is ",
                   NumberText(sum), "; leave it out, or give it another name"));
}

absl::StatusOr<Verdict> JudgeResult(const Goal& goal, const v1::Result& result,
                                    ToldLengths& lengths) {
  std::optional<int>& told_constraints = lengths.constraints;
  NATGRAD_RETURN_IF_ERROR(CheckSizes(result));
  if (result.failure_kind() != v1::FAILURE_KIND_UNSPECIFIED && !result.has_failure()) {
    return FieldError("failure_kind", "is given without a failure");
  }
  if (result.killed()) return FieldError("killed", "is given without an interruption");
  Verdict verdict;
  v1::Trial& trial = verdict.trial;
  *trial.mutable_constraints() = result.constraints();
  *trial.mutable_metrics() = result.metrics();
  if (result.has_value()) {
    const double metric =
        trial.mutable_metrics()->insert({goal.metric(), result.value()}).first->second;
    if (!SameNumber(metric, result.value())) {
      return FieldError("value",
                        absl::StrCat("is ", NumberText(result.value()), " but ",
                                     MetricField(goal.metric()), " is ", NumberText(metric)));
    }
  }

  const bool may_succeed =
      !result.has_failure() || result.failure_kind() == v1::FAILURE_KIND_NOT_FINITE;
  if (may_succeed && !result.residuals().empty()) {
    NATGRAD_RETURN_IF_ERROR(CheckResiduals(goal, result));
    (*trial.mutable_metrics())[goal.metric()] = SumOfSquares(result);
  }

  trial.set_state(v1::TRIAL_STATE_FAILED);
  if (result.has_failure() && !NumbersOverrule(goal, result, trial, told_constraints)) {
    trial.set_reason(result.failure());
    trial.set_failure_kind(std::max(result.failure_kind(), v1::FAILURE_KIND_REPORTED));
    return verdict;
  }
  std::string non_finite = FindNonFiniteResidual(result);
  if (non_finite.empty()) {
    NATGRAD_ASSIGN_OR_RETURN(non_finite, FindNonFinite(goal, trial));
  }
  if (!non_finite.empty()) {
    trial.set_reason(non_finite);
    trial.set_failure_kind(v1::FAILURE_KIND_NOT_FINITE);
    verdict.note = non_finite + ", which counts as a failure of this point";
    return verdict;
  }

  if (told_constraints.value_or(result.constraints_size()) != result.constraints_size()) {
    return FieldError("constraints",
                      absl::StrCat("has ", result.constraints_size(),
                                   " numbers, but earlier results had ", *told_constraints));
  }
  if (const int count = result.residuals_size(); count > 0) {
    if (lengths.residuals > 0 && count != lengths.residuals) {
      return FieldError(
          "residuals",
          absl::StrCat("has ", count, " numbers, but earlier results had ", lengths.residuals));
    }
    lengths.residuals = count;
    trial.set_residual_count(count);
    *trial.mutable_residuals() = result.residuals();
  }
  told_constraints = result.constraints_size();
  trial.set_state(v1::TRIAL_STATE_COMPLETED);
  trial.set_value(trial.metrics().at(goal.metric()));
  trial.set_feasible(goal.OutcomeOf(trial).feasible());
  return verdict;
}

std::string DescribeResult(const v1::Trial& trial) {
  if (trial.state() != v1::TRIAL_STATE_COMPLETED) return "a failure: " + trial.reason();
  std::string text = "the value " + NumberText(trial.value());
  if (!trial.constraints().empty()) {
    const auto append = [](std::string* out, double number) { out->append(NumberText(number)); };
    absl::StrAppend(&text, ", constraints [", absl::StrJoin(trial.constraints(), ", ", append),
                    "]");
  }
  if (trial.metrics_size() > 1) {
    for (const auto& [name, value] : trial.metrics()) {
      absl::StrAppend(&text, ", ", name, " = ", NumberText(value));
    }
  }
  if (trial.residual_count() > 0)
    absl::StrAppend(&text, ", ", trial.residual_count(), " residuals");
  return trial.gradient().empty() ? text : text + " and a gradient";
}

}  // namespace natgrad::server
