#include "server/spec/results/verdict.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/spec/limits.h"
#include "server/spec/map_entries.h"
#include "server/spec/results/measurements.h"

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

// A stored trial's metrics also hold its derived values and its plain value. Those do not count, so
// that they can be imported again.
size_t CountMeasured(const Goal& goal, const Space& space, const MetricValues& metrics) {
  const std::string plain = goal.is_derived() ? kValueMetric : goal.metric();
  return std::count_if(metrics.begin(), metrics.end(), [&](const auto& metric) {
    return metric.first != plain && space.derived().Find(metric.first) == nullptr;
  });
}

absl::Status CheckSizes(const Goal& goal, const Space& space, const v1::Result& result) {
  NATGRAD_RETURN_IF_ERROR(CheckSize("failure", result.failure().size(), kMaxReasonBytes, "bytes"));
  NATGRAD_RETURN_IF_ERROR(
      CheckSize("constraints", result.constraints_size(), kMaxConstraints, "constraints"));
  NATGRAD_RETURN_IF_ERROR(
      CheckSize("metrics", CountMeasured(goal, space, result.metrics()), kMaxMetrics, "metrics"));
  NATGRAD_RETURN_IF_ERROR(
      CheckSize("residuals", result.residuals_size(), kMaxResiduals, "residuals"));
  return CheckEntries(result.metrics(), [](const std::string& name, double) -> absl::Status {
    if (const auto violation = ViolationOf(CheckName("metrics", name))) {
      return FieldError("metrics", "a name " + violation->cause);
    }
    return absl::OkStatus();
  });
}

bool SameNumber(double left, double right) {
  return left == right || (std::isnan(left) && std::isnan(right));
}

std::string MetricField(const std::string& name) { return absl::StrCat("metrics[\"", name, "\"]"); }

// The objectives' metrics, and then those of the limits.
std::vector<const std::string*> MetricsOfGoal(const Goal& goal) {
  std::vector<const std::string*> names;
  for (const v1::Objective& objective : goal.objectives()) names.push_back(&objective.metric());
  for (const v1::Constraint& constraint : goal.constraints()) names.push_back(&constraint.metric());
  return names;
}

// A result's numbers, beside the formulas that gave the derived ones.
struct JudgedNumbers {
  const Space& space;
  const DerivedMetrics& derived;
  const v1::Trial& trial;
  // Whether Result.value was told, and is taken for the derived objective itself.
  bool value_is_derived;
};

// Explains why a derived value is absent. A missing metric is an error, since the evaluator should
// have given it. An inactive parameter is a property of the point, which then fails.
absl::StatusOr<std::string> ExplainAbsence(const DerivedValues::Entry& entry,
                                           const JudgedNumbers& numbers) {
  if (const std::optional<std::string> missing = numbers.derived.MissingMetric(entry)) {
    const char* advice =
        numbers.value_is_derived ? "; give the metrics by name instead of a plain value" : "";
    return FieldError(MetricField(*missing), absl::StrCat("is required, as the derived value \"",
                                                          entry.name, "\" needs it", advice));
  }
  return absl::StrCat("the derived value \"", entry.name, "\" needs an inactive parameter");
}

// Describes a metric that is not finite and, if it is derived, the measurement that made it so.
std::string DescribeNonFinite(const std::string& name, const JudgedNumbers& numbers) {
  const auto describe = [&](const std::string& metric) {
    return absl::StrCat(MetricField(metric), " is ",
                        NumberText(numbers.trial.metrics().at(metric)));
  };
  const DerivedValues::Entry* entry = numbers.space.derived().Find(name);
  const std::optional<std::string> cause =
      entry != nullptr ? numbers.derived.NonFiniteMetric(*entry) : std::nullopt;
  return cause ? absl::StrCat(describe(name), ", as ", describe(*cause)) : describe(name);
}

// Describes why a metric that the goal needs is of no use, or returns "" if it is finite. If it
// should have been told and is missing, the error gives `need` as the reason.
absl::StatusOr<std::string> FindFlawOfMetric(const std::string& name, const char* need,
                                             const JudgedNumbers& numbers) {
  const auto metric = numbers.trial.metrics().find(name);
  if (metric != numbers.trial.metrics().end()) {
    return std::isfinite(metric->second) ? "" : DescribeNonFinite(name, numbers);
  }
  if (const DerivedValues::Entry* entry = numbers.space.derived().Find(name)) {
    return ExplainAbsence(*entry, numbers);
  }
  return FieldError(MetricField(name), absl::StrCat("is required, as ", need));
}

// Why a result must have the metric of this objective, with advice for the likely mistakes.
const char* NeedOfObjective(const std::string& name, const Goal& goal, const Space& space) {
  if (name == kValueMetric && name != goal.metric()) {
    return "it is an objective, and a plain value is only the first";
  }
  if (std::ranges::count(space.parameters(), name, &Parameter::name) > 0) {
    return "it is an objective; to use the parameter of that name, make the objective a derived "
           "value";
  }
  return "it is an objective";
}

// As FindFlawOfMetric, for the first objective that has a flaw. Messages call a single measured
// objective "the value", since its user may never have named it.
absl::StatusOr<std::string> FindFlawOfObjectives(const Goal& goal, const JudgedNumbers& numbers) {
  if (!goal.has_several_objectives() && !goal.is_derived()) {
    const auto value = numbers.trial.metrics().find(goal.metric());
    if (value == numbers.trial.metrics().end()) {
      return FieldError("value", absl::StrCat("is required, or else ", MetricField(goal.metric())));
    }
    return std::isfinite(value->second) ? "" : "the value is " + NumberText(value->second);
  }
  for (const v1::Objective& objective : goal.objectives()) {
    const std::string& name = objective.metric();
    const bool is_told = numbers.trial.metrics().contains(name);
    const char* need = is_told ? "" : NeedOfObjective(name, goal, numbers.space);
    NATGRAD_ASSIGN_OR_RETURN(std::string flaw, FindFlawOfMetric(name, need, numbers));
    if (!flaw.empty()) return flaw;
  }
  return "";
}

// Describes the first number that the goal needs and that is not finite, or returns "" if there is
// none. A missing number is an error.
absl::StatusOr<std::string> FindNonFinite(const Goal& goal, const JudgedNumbers& numbers) {
  const v1::Trial& trial = numbers.trial;
  NATGRAD_ASSIGN_OR_RETURN(std::string flaw, FindFlawOfObjectives(goal, numbers));
  if (!flaw.empty()) return flaw;
  for (int i = 0; i < trial.constraints_size(); ++i) {
    if (!std::isfinite(trial.constraints(i))) {
      return absl::StrCat("constraints[", i, "] is ", NumberText(trial.constraints(i)));
    }
  }
  for (const v1::Constraint& constraint : goal.constraints()) {
    NATGRAD_ASSIGN_OR_RETURN(
        flaw, FindFlawOfMetric(constraint.metric(), "a constraint limits it", numbers));
    if (!flaw.empty()) return flaw;
  }
  return "";
}

// Whether a result that failed for a non-finite number is a success under this goal, which may not
// need that number. It happens when a fork changes the objective or drops a constraint.
bool NumbersOverrule(const Goal& goal, const v1::Result& failure, const JudgedNumbers& numbers,
                     std::optional<int> told_constraints) {
  if (failure.failure_kind() != v1::FAILURE_KIND_NOT_FINITE) return false;
  const absl::StatusOr<std::string> non_finite = FindNonFinite(goal, numbers);
  const int count = numbers.trial.constraints_size();
  return non_finite.ok() && non_finite->empty() && told_constraints.value_or(count) == count;
}

// Refuses a told number that contradicts the derived value of its name. An exported trial has its
// derived values among its metrics, so one that agrees is accepted.
absl::Status CheckToldAgainstDerived(const Goal& goal, const v1::Result& result,
                                     const JudgedNumbers& numbers) {
  for (const DerivedValues::Entry& entry : numbers.space.derived().entries()) {
    const bool is_value = numbers.value_is_derived && entry.name == goal.metric();
    if (!is_value && !result.metrics().contains(entry.name)) continue;
    const double told = is_value ? result.value() : result.metrics().at(entry.name);
    if (numbers.derived.Agrees(entry, told)) continue;
    return FieldError(is_value ? "value" : MetricField(entry.name),
                      absl::StrCat("is ", NumberText(told), " but the derived value \"", entry.name,
                                   "\" is ", NumberText(numbers.trial.metrics().at(entry.name)),
                                   "; leave it out, or give it another name"));
  }
  return absl::OkStatus();
}

// A success fixes the lengths that no earlier one has fixed.
absl::Status CheckLengths(const v1::Result& result, ToldLengths& lengths) {
  if (lengths.constraints.value_or(result.constraints_size()) != result.constraints_size()) {
    return FieldError("constraints",
                      absl::StrCat("has ", result.constraints_size(),
                                   " numbers, but earlier results had ", *lengths.constraints));
  }
  if (const int count = result.residuals_size(); count > 0) {
    if (lengths.residuals > 0 && count != lengths.residuals) {
      return FieldError(
          "residuals",
          absl::StrCat("has ", count, " numbers, but earlier results had ", lengths.residuals));
    }
    lengths.residuals = count;
  }
  lengths.constraints = result.constraints_size();
  return absl::OkStatus();
}

// Completes a trial that has its told metrics, and adds the derived values that those allow.
void MarkStoppedEarly(const Goal& goal, const Space& space, const Point& point, v1::Trial& trial) {
  MetricValues& metrics = *trial.mutable_metrics();
  const std::optional<double> told =
      metrics.contains(goal.metric()) ? std::optional(metrics.at(goal.metric())) : std::nullopt;
  DerivedMetrics(space, point, metrics).WriteTo(metrics);
  // A derived objective may be told without the metrics that it is derived from.
  if (told) metrics.insert({goal.metric(), *told});
  trial.clear_constraints();
  trial.set_state(v1::TRIAL_STATE_COMPLETED);
  trial.set_stopped_early(true);
}

}  // namespace

absl::Status CheckCurveOfResult(const v1::Result& result) {
  if (result.stopped_early() && result.problem_case() != v1::Result::PROBLEM_NOT_SET) {
    return FieldError("stopped_early",
                      absl::StrCat("cannot be given together with ",
                                   result.has_failure() ? "a failure" : "an interruption"));
  }
  return CheckMeasurements(result.measurements());
}

absl::Status CheckResiduals(const Goal& goal, const v1::Result& result) {
  if (result.residuals().empty()) return absl::OkStatus();
  if (goal.is_derived()) {
    return FieldError("residuals", absl::StrCat("make the objective their sum of squares, but \"",
                                                goal.metric(), "\" is a derived value"));
  }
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

bool ValueFeedsObjective(const Goal& goal, const Space& space, const v1::Result& result) {
  if (!goal.is_derived() || !result.has_value() || result.metrics().contains(kValueMetric)) {
    return false;
  }
  const auto is_value_metric = [&space](int input) {
    return input >= space.size() &&
           space.derived().metric_names()[input - space.size()] == kValueMetric;
  };
  return std::ranges::any_of(space.derived().Find(goal.metric())->formula.inputs(),
                             is_value_metric);
}

absl::StatusOr<Verdict> JudgeResult(const Goal& goal, const SpaceCodec& codec, const Point& point,
                                    const v1::Result& result, ToldLengths& lengths) {
  NATGRAD_RETURN_IF_ERROR(CheckSizes(goal, codec.space(), result));
  if (result.failure_kind() != v1::FAILURE_KIND_UNSPECIFIED && !result.has_failure()) {
    return FieldError("failure_kind", "is given without a failure");
  }
  if (result.killed()) return FieldError("killed", "is given without an interruption");
  NATGRAD_RETURN_IF_ERROR(CheckCurveOfResult(result));
  Verdict verdict;
  v1::Trial& trial = verdict.trial;
  *trial.mutable_constraints() = result.constraints();
  *trial.mutable_metrics() = result.metrics();
  const bool feeds_objective = ValueFeedsObjective(goal, codec.space(), result);
  if (feeds_objective) {
    (*trial.mutable_metrics())[kValueMetric] = result.value();
  } else if (result.has_value()) {
    const double metric =
        trial.mutable_metrics()->insert({goal.metric(), result.value()}).first->second;
    if (!SameNumber(metric, result.value())) {
      const char* advice =
          goal.has_several_objectives() ? "; a plain value is the first objective" : "";
      return FieldError(
          "value", absl::StrCat("is ", NumberText(result.value()), " but ",
                                MetricField(goal.metric()), " is ", NumberText(metric), advice));
    }
  }

  if (result.stopped_early()) {
    MarkStoppedEarly(goal, codec.space(), point, trial);
    return verdict;
  }

  const bool may_succeed =
      !result.has_failure() || result.failure_kind() == v1::FAILURE_KIND_NOT_FINITE;
  if (may_succeed && !result.residuals().empty()) {
    NATGRAD_RETURN_IF_ERROR(CheckResiduals(goal, result));
    (*trial.mutable_metrics())[goal.metric()] = SumOfSquares(result);
  }

  const DerivedMetrics derived(codec.space(), point, trial.metrics());
  derived.WriteTo(*trial.mutable_metrics());
  const JudgedNumbers numbers{codec.space(), derived, trial,
                              goal.is_derived() && result.has_value() && !feeds_objective};

  trial.set_state(v1::TRIAL_STATE_FAILED);
  if (result.has_failure() && !NumbersOverrule(goal, result, numbers, lengths.constraints)) {
    trial.set_reason(result.failure());
    trial.set_failure_kind(std::max(result.failure_kind(), v1::FAILURE_KIND_REPORTED));
    return verdict;
  }
  std::string non_finite = FindNonFiniteResidual(result);
  if (non_finite.empty()) {
    NATGRAD_ASSIGN_OR_RETURN(non_finite, FindNonFinite(goal, numbers));
  }
  if (!non_finite.empty()) {
    trial.set_reason(non_finite);
    trial.set_failure_kind(v1::FAILURE_KIND_NOT_FINITE);
    verdict.note = non_finite + ", which counts as a failure of this point";
    return verdict;
  }

  NATGRAD_RETURN_IF_ERROR(CheckToldAgainstDerived(goal, result, numbers));
  if (!result.gradient().empty()) {
    NATGRAD_ASSIGN_OR_RETURN(*trial.mutable_gradient(),
                             codec.AdmitGradient(result.gradient(), point));
  }
  NATGRAD_RETURN_IF_ERROR(CheckLengths(result, lengths));
  trial.set_residual_count(result.residuals_size());
  *trial.mutable_residuals() = result.residuals();
  trial.set_state(v1::TRIAL_STATE_COMPLETED);
  trial.set_value(trial.metrics().at(goal.metric()));
  trial.set_feasible(goal.OutcomeOf(trial).feasible());
  return verdict;
}

std::optional<std::string> FindMissingMetric(const Goal& goal, const Space& space,
                                             const Point& point, const MetricValues& metrics) {
  const DerivedMetrics derived(space, point, metrics);
  for (const std::string* name : MetricsOfGoal(goal)) {
    if (const DerivedValues::Entry* entry = space.derived().Find(*name)) {
      if (std::optional<std::string> missing = derived.MissingMetric(*entry)) return missing;
    } else if (!metrics.contains(*name)) {
      return *name;
    }
  }
  return std::nullopt;
}

std::string DescribeResult(const v1::Trial& trial) {
  if (trial.state() != v1::TRIAL_STATE_COMPLETED) return "a failure: " + trial.reason();
  if (trial.stopped_early()) return "a result that was stopped early";
  std::string text = "the value " + NumberText(trial.value());
  if (!trial.constraints().empty()) {
    const auto append = [](std::string* out, double number) { out->append(NumberText(number)); };
    absl::StrAppend(&text, ", constraints [", absl::StrJoin(trial.constraints(), ", ", append),
                    "]");
  }
  if (trial.metrics_size() > 1) {
    const std::map<std::string, double> sorted(trial.metrics().begin(), trial.metrics().end());
    for (const auto& [name, value] : sorted) {
      absl::StrAppend(&text, ", ", name, " = ", NumberText(value));
    }
  }
  if (trial.residual_count() > 0)
    absl::StrAppend(&text, ", ", trial.residual_count(), " residuals");
  return trial.gradient().empty() ? text : text + " and a gradient";
}

}  // namespace natgrad::server
