#include "server/service/fork_judge.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/support/stable_hash.h"
#include "server/records/withdrawn_design.h"
#include "server/session/trials/known_results.h"
#include "server/spec/results/origin.h"
#include "server/spec/results/retraction.h"

namespace natgrad::server {
namespace {

std::string DescribeCause(v1::LeftOutCause cause, const std::string& name) {
  switch (cause) {
    case v1::LEFT_OUT_CAUSE_NO_RESULT:
      return "no result";
    case v1::LEFT_OUT_CAUSE_PARAMETER_DOES_NOT_FIT:
      return absl::StrCat("params[\"", name, "\"] does not fit");
    case v1::LEFT_OUT_CAUSE_MISSING_METRIC:
      return absl::StrCat("no metric \"", name, "\"");
    case v1::LEFT_OUT_CAUSE_BREAKS_RULE:
      return absl::StrCat("breaks the rule \"", name, "\"");
    case v1::LEFT_OUT_CAUSE_STOPPED_EARLY:
      return "stopped early";
    default:
      return absl::StrCat(name, " does not fit");
  }
}

// Such as "running".
std::string StateInWords(v1::TrialState state) {
  return absl::AsciiStrToLower(absl::StripPrefix(v1::TrialState_Name(state), "TRIAL_STATE_"));
}

FieldViolation ViolationOrMessage(const absl::Status& refusal) {
  return ViolationOf(refusal).value_or(FieldViolation{"result", std::string(refusal.message())});
}

// Whether the first objective is the same quantity in both specs. A derived one may use other
// derived values, so all of them must be unchanged.
bool HasSameObjective(const v1::Spec& source_spec, const v1::Spec& new_spec) {
  const std::string& metric = source_spec.objectives(0).metric();
  if (metric != new_spec.objectives(0).metric()) return false;
  if (!source_spec.derived().contains(metric)) return !new_spec.derived().contains(metric);
  const auto is_unchanged = [&source_spec](const auto& entry) {
    const auto before = source_spec.derived().find(entry.first);
    return before != source_spec.derived().end() && before->second == entry.second;
  };
  return source_spec.derived().size() == new_spec.derived().size() &&
         std::all_of(new_spec.derived().begin(), new_spec.derived().end(), is_unchanged);
}

bool HasSameListOfObjectives(const v1::Spec& source_spec, const v1::Spec& new_spec) {
  return std::ranges::equal(
      source_spec.objectives(), new_spec.objectives(), [](const auto& before, const auto& now) {
        return before.metric() == now.metric() && before.direction() == now.direction();
      });
}

}  // namespace

absl::StatusOr<ForkJudge> ForkJudge::Create(const v1::Spec& source_spec, const v1::Spec& new_spec,
                                            ToldLengths lengths,
                                            const std::optional<v1::Trial>& source_best) {
  NATGRAD_ASSIGN_OR_RETURN(SpaceCodec codec, SpaceCodec::Create(new_spec));
  ForkJudge judge(source_spec, new_spec, std::move(codec), lengths);
  // A trial was stopped because it would not beat the best one. That still holds under other
  // limits, bounds and rules, as long as these do not rule the best one out.
  if (!judge.keeps_curves() || !HasSameListOfObjectives(source_spec, new_spec)) {
    judge.doubt_of_stops_ = "the objectives have changed";
  } else if (source_best && !judge.KeepsStanding(*source_best)) {
    judge.doubt_of_stops_ =
        absl::StrCat("the best trial, ", source_best->id(), ", is left out or now infeasible");
  }
  return judge;
}

ForkJudge::ForkJudge(const v1::Spec& source_spec, const v1::Spec& new_spec, SpaceCodec codec,
                     ToldLengths lengths)
    : codec_(std::move(codec)),
      source_goal_(source_spec),
      goal_(new_spec),
      lengths_(lengths),
      noisy_(new_spec.noisy()),
      keeps_gradients_(HasSameObjective(source_spec, new_spec)),
      keeps_residuals_(keeps_gradients_ && source_goal_.maximizes() == goal_.maximizes()) {
  for (const v1::Spec* spec : {&source_spec, &new_spec}) {
    for (const auto& [name, text] : spec->derived()) derived_names_.push_back(name);
  }
}

bool ForkJudge::KeepsStanding(v1::Trial trial) const {
  const absl::StatusOr<Point> point = codec_.Admit(trial.params());
  if (!point.ok()) return false;
  ToldLengths lengths = lengths_;
  const absl::StatusOr<Verdict> verdict =
      JudgeResult(goal_, codec_, *point, TakeResult(trial, *point), lengths);
  // Under noise the best point is feasible on average, and this one draw need not be.
  return verdict.ok() && (verdict->trial.feasible() || !trial.feasible());
}

std::optional<TrialCopy> ForkJudge::Copy(v1::Trial trial, const storage::Curve& curve) {
  if (IsWithdrawnDesign(trial)) {
    LeaveOut(trial.id(), v1::LEFT_OUT_CAUSE_NO_RESULT, "", " is retracted");
    return std::nullopt;
  }
  const bool is_retracted = trial.state() == v1::TRIAL_STATE_RETRACTED;
  const std::string retraction = is_retracted ? trial.reason() : "";
  trial = BeforeRetraction(source_goal_, std::move(trial));
  const bool has_result =
      trial.state() == v1::TRIAL_STATE_COMPLETED || trial.state() == v1::TRIAL_STATE_FAILED;
  if (!has_result && !trial.enqueued()) {
    LeaveOut(trial.id(), v1::LEFT_OUT_CAUSE_NO_RESULT, "", " is " + StateInWords(trial.state()));
    return std::nullopt;
  }
  const absl::StatusOr<Point> point =
      has_result ? codec_.Admit(trial.params()) : codec_.AdmitDesign(trial.params());
  if (!point.ok()) {
    LeaveOutForPoint(trial);
    return std::nullopt;
  }
  if (!has_result) {
    AddDesign(trial, *point);
    return std::nullopt;
  }
  if (trial.stopped_early() && !doubt_of_stops_.empty()) {
    LeaveOut(trial.id(), v1::LEFT_OUT_CAUSE_STOPPED_EARLY, "",
             " may no longer be hopeless, as " + doubt_of_stops_);
    return std::nullopt;
  }
  v1::Result result = TakeResult(trial, *point);
  for (int i = 0; i < curve.steps_size(); ++i) {
    v1::Measurement& measurement = *result.add_measurements();
    measurement.set_step(curve.steps(i));
    measurement.set_value(curve.values(i));
  }
  // As in an import, a retracted result may have lists of any length, and fixes none.
  ToldLengths any_lengths;
  absl::StatusOr<Verdict> verdict =
      JudgeResult(goal_, codec_, *point, result, is_retracted ? any_lengths : lengths_);
  if (!verdict.ok()) {
    LeaveOutForResult(trial.id(), *point, result, verdict.status());
    return std::nullopt;
  }

  TrialCopy copy{.source_trial_id = trial.id()};
  if (noisy_) copy.imported.set_origin(OriginOfCopy(trial));
  copy.imported.set_retraction(retraction);
  v1::Trial& to_be_stored = verdict->trial;
  to_be_stored.set_origin(copy.imported.origin());
  copy.identity = IdentityOfResult(*point, to_be_stored, noisy_);
  copy.imported.mutable_params()->swap(*trial.mutable_params());
  *copy.imported.mutable_result() = std::move(result);
  return copy;
}

void ForkJudge::AddDesign(v1::Trial& trial, const Point& point) {
  DesignCopy& copy = designs_.emplace_back();
  copy.point_hash = StableHash(point);
  if (noisy_) copy.occurrence = ++design_counts_[copy.point_hash];
  copy.design.mutable_params()->swap(*trial.mutable_params());
}

// The result has no value, since the new goal takes its own from the metrics.
v1::Result ForkJudge::TakeResult(v1::Trial& trial, const Point& point) const {
  v1::Result result;
  result.mutable_metrics()->swap(*trial.mutable_metrics());
  for (const std::string& name : derived_names_) result.mutable_metrics()->erase(name);
  result.mutable_constraints()->Swap(trial.mutable_constraints());
  if (keeps_residuals_) result.mutable_residuals()->Swap(trial.mutable_residuals());
  if (keeps_gradients_ && !trial.gradient().empty() &&
      codec_.AdmitGradient(trial.gradient(), point).ok()) {
    result.mutable_gradient()->swap(*trial.mutable_gradient());
  }
  if (trial.stopped_early()) result.set_stopped_early(true);
  if (trial.state() == v1::TRIAL_STATE_FAILED) {
    result.set_failure(trial.reason());
    result.set_failure_kind(trial.failure_kind());
  }
  return result;
}

absl::StatusOr<uint64_t> ForkJudge::IdentityOf(v1::Trial stored) const {
  NATGRAD_ASSIGN_OR_RETURN(const Point point, codec_.Decode(stored.params()));
  if (!IsWithdrawnDesign(stored)) stored = BeforeRetraction(goal_, std::move(stored));
  return IdentityOfResult(point, stored, noisy_);
}

absl::StatusOr<uint64_t> ForkJudge::HashOfPoint(const v1::Trial& stored) const {
  NATGRAD_ASSIGN_OR_RETURN(const Point point, codec_.Decode(stored.params()));
  return StableHash(point);
}

void ForkJudge::LeaveOutForPoint(const v1::Trial& trial) {
  const SpaceCodec::Misfit misfit = codec_.FindMisfit(trial.params()).value();
  if (misfit.is_rule) return LeaveOut(trial.id(), v1::LEFT_OUT_CAUSE_BREAKS_RULE, misfit.name, "");
  LeaveOut(trial.id(), v1::LEFT_OUT_CAUSE_PARAMETER_DOES_NOT_FIT, misfit.name, ": " + misfit.cause);
}

void ForkJudge::LeaveOutForResult(int64_t trial_id, const Point& point, const v1::Result& result,
                                  const absl::Status& refusal) {
  if (const auto metric = FindMissingMetric(goal_, codec_.space(), point, result.metrics())) {
    return LeaveOut(trial_id, v1::LEFT_OUT_CAUSE_MISSING_METRIC, *metric, "");
  }
  const FieldViolation violation = ViolationOrMessage(refusal);
  LeaveOut(trial_id, v1::LEFT_OUT_CAUSE_RESULT_DOES_NOT_FIT, violation.field,
           ": " + violation.cause);
}

void ForkJudge::LeaveOut(int64_t trial_id, v1::LeftOutCause cause, const std::string& name,
                         const std::string& detail) {
  v1::LeftOutTrials& entry = left_out_[{cause, name}];
  entry.set_count(entry.count() + 1);
  if (entry.count() > 1) return;
  entry.set_cause(cause);
  entry.set_name(name);
  entry.set_example_trial_id(trial_id);
  entry.set_description(DescribeCause(cause, name));
  entry.set_example(absl::StrCat("trial ", trial_id, detail));
}

std::vector<v1::LeftOutTrials> ForkJudge::LeftOut() const {
  std::vector<v1::LeftOutTrials> entries;
  entries.reserve(left_out_.size());
  for (const auto& [key, entry] : left_out_) entries.push_back(entry);
  std::ranges::sort(entries, {}, &v1::LeftOutTrials::description);
  return entries;
}

}  // namespace natgrad::server
