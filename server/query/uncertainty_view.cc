#include "server/query/uncertainty_view.h"

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "core/calibration/fit_sample.h"
#include "core/calibration/uncertainty.h"
#include "server/query/binding_rules.h"
#include "server/query/session_view.h"
#include "server/records/history.h"
#include "server/spec/space_codec.h"

namespace natgrad::server {
namespace {

// How many completed trials are considered before the best one, and how many after it, by id. The
// limit was not tuned: it only bounds the time and memory of a call.
constexpr PageLimit kCandidatesOnEachSide = {.rows = 10'000, .bytes = size_t{8} << 20U};

std::span<const double> ResidualsOf(const v1::Trial& trial) {
  return {trial.residuals().data(), static_cast<size_t>(trial.residuals_size())};
}

absl::StatusOr<std::vector<TrialRow>> ReadCandidates(StoreReader& store, SessionKey key,
                                                     int64_t best_id) {
  const std::vector<Condition> completed = {
      {.column = Condition::Column::kState, .operand = v1::TRIAL_STATE_COMPLETED}};
  NATGRAD_ASSIGN_OR_RETURN(Page<TrialRow> earlier,
                           store.ListTrialsBefore(key, best_id, completed, kCandidatesOnEachSide));
  NATGRAD_ASSIGN_OR_RETURN(Page<TrialRow> later,
                           store.ListTrials(key, best_id, completed, kCandidatesOnEachSide));
  std::ranges::move(later.rows, std::back_inserter(earlier.rows));
  return std::move(earlier.rows);
}

// The space of the parameters that are active in a trial, without formulas.
absl::StatusOr<SpaceCodec> CodecOfActiveParameters(const v1::Spec& spec, const v1::Trial& trial) {
  v1::Spec active;
  for (const v1::Parameter& parameter : spec.parameters()) {
    if (!trial.params().contains(parameter.name())) continue;
    v1::Parameter& added = *active.add_parameters() = parameter;
    added.clear_when();
  }
  return SpaceCodec::Create(active);
}

bool HasExactlyTheParametersOf(const Space& space, const v1::Trial& trial) {
  return trial.params().size() == space.parameters().size() &&
         std::ranges::all_of(space.parameters(), [&trial](const Parameter& parameter) {
           return trial.params().contains(parameter.name);
         });
}

// Standard errors assume that each variable is free to move on its own. Returns what ties
// continuous variables together at the trial, or "" if nothing does.
absl::StatusOr<std::string> FindTie(const v1::Spec& spec, const v1::Trial& trial) {
  NATGRAD_ASSIGN_OR_RETURN(const SpaceCodec codec, SpaceCodec::Create(spec));
  NATGRAD_ASSIGN_OR_RETURN(const Point point, codec.Decode(trial.params()));
  for (const BindingRule& binding : FindBindingRules(codec.space(), point)) {
    if (!binding.holds_continuous) continue;
    const int rule = binding.part->rule;
    if (rule == kMixtureSum) return "a mixture's shares must sum to 1";
    return absl::StrCat("the best trial lies on the rule \"", spec.rules(rule), "\"");
  }
  return "";
}

// Adds the trials that `sample` chooses among the candidates. Residuals can be large, so they are
// read for one trial at a time.
absl::Status AddNeighbours(StoreReader& store, SessionKey key, const SpaceCodec& codec,
                           int64_t best_id, FitSample& sample) {
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<TrialRow> rows, ReadCandidates(store, key, best_id));
  std::vector<const TrialRow*> candidates;
  std::vector<double> distances;
  for (const TrialRow& row : rows) {
    NATGRAD_ASSIGN_OR_RETURN(const storage::TrialRecord record, ParseTrialRecord(row.body));
    if (record.trial().residual_count() == 0) continue;
    if (!HasExactlyTheParametersOf(codec.space(), record.trial())) continue;
    NATGRAD_ASSIGN_OR_RETURN(const Point point, codec.Decode(record.trial().params()));
    if (const std::optional<double> distance = sample.DistanceTo(point)) {
      candidates.push_back(&row);
      distances.push_back(*distance);
    }
  }
  const History history(store, key);
  for (const size_t chosen : sample.Choose(distances)) {
    if (sample.full()) break;
    NATGRAD_ASSIGN_OR_RETURN(const auto record, ParseTrialRecord(candidates[chosen]->body));
    NATGRAD_ASSIGN_OR_RETURN(const v1::Trial trial, history.WithResiduals(record.trial()));
    NATGRAD_ASSIGN_OR_RETURN(const Point point, codec.Decode(trial.params()));
    sample.Add(point, ResidualsOf(trial));
  }
  return absl::OkStatus();
}

v1::Uncertainty Refused(v1::Uncertainty view, v1::UncertaintyRefusal refusal,
                        const std::string& message) {
  view.set_refusal(refusal);
  view.set_refusal_message(message);
  return view;
}

v1::Uncertainty Refused(v1::Uncertainty view, FitFlaw flaw, bool constrained) {
  if (flaw == FitFlaw::kNotConverged) {
    return Refused(std::move(view), v1::UNCERTAINTY_REFUSAL_NOT_CONVERGED,
                   absl::StrCat("the residuals' slopes show a better fit than the best trial; ",
                                constrained ? "a limit holds it back, or it needs more evaluations"
                                            : "it needs more evaluations"));
  }
  return Refused(std::move(view), v1::UNCERTAINTY_REFUSAL_TOO_FEW_RESULTS,
                 flaw == FitFlaw::kTooRough
                     ? "the simulator's rounding or noise is about as large as the misfit; it "
                       "needs output with more digits, or less noise"
                     : "the trials near the best fit do not give the residuals' slopes well "
                       "enough; it needs more evaluations");
}

v1::FittedState ViewState(FittedState state) {
  if (state == FittedState::kEstimated) return v1::FITTED_STATE_ESTIMATED;
  return state == FittedState::kAtBound ? v1::FITTED_STATE_AT_BOUND : v1::FITTED_STATE_UNIDENTIFIED;
}

void AddEstimates(const Uncertainty& uncertainty, const FitSample& sample, const Space& space,
                  const Point& best, v1::Uncertainty& view) {
  size_t next = 0;
  for (const int position : space.free_variables()) {
    v1::FittedVariable& variable = *view.add_variables();
    variable.set_name(space.VariableName(position));
    variable.set_value(best[position]);
    variable.set_state(v1::FITTED_STATE_HELD);
    if (next == sample.axes().size() || sample.axes()[next].position != position) continue;
    variable.set_state(ViewState(uncertainty.states[next]));
    if (uncertainty.states[next] == FittedState::kEstimated) {
      variable.set_standard_error(uncertainty.standard_errors[next]);
    }
    ++next;
  }
  view.mutable_correlations()->Add(uncertainty.correlations.begin(),
                                   uncertainty.correlations.end());
  view.set_degrees_of_freedom(uncertainty.degrees_of_freedom);
  view.set_residual_deviation(uncertainty.residual_deviation);
  view.set_results_used(uncertainty.results_used);
}

}  // namespace

absl::StatusOr<v1::Uncertainty> ReadUncertainty(StoreReader& store, const SessionRow& row) {
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session session, ViewSession(store, row));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Trial best,
                           History(store, row.key).WithResiduals(session.best_trial()));
  v1::Uncertainty view;
  view.set_trial_id(best.id());
  *view.mutable_residuals() = best.residuals();
  if (best.residuals().empty()) {
    return Refused(std::move(view), v1::UNCERTAINTY_REFUSAL_NO_RESIDUALS,
                   session.has_best_trial() ? "the best trial has no residuals"
                                            : "there is no feasible trial yet");
  }

  NATGRAD_ASSIGN_OR_RETURN(const std::string tie, FindTie(session.spec(), best));
  if (!tie.empty()) {
    return Refused(std::move(view), v1::UNCERTAINTY_REFUSAL_UNSUITED_SPACE,
                   tie + ", but standard errors need variables that can move on their own");
  }
  NATGRAD_ASSIGN_OR_RETURN(const SpaceCodec codec, CodecOfActiveParameters(session.spec(), best));
  NATGRAD_ASSIGN_OR_RETURN(const Point point, codec.Decode(best.params()));
  FitSample sample(codec.space(), point, ResidualsOf(best));
  const int64_t variables = std::ssize(sample.axes());
  if (variables == 0 || variables > kMaxFittedVariables) {
    return Refused(std::move(view), v1::UNCERTAINTY_REFUSAL_UNSUITED_SPACE,
                   absl::StrCat("the space has ", variables,
                                " continuous variables outside of manifolds; it needs from 1 to ",
                                kMaxFittedVariables));
  }
  if (best.residuals_size() <= variables) {
    return Refused(
        std::move(view), v1::UNCERTAINTY_REFUSAL_TOO_FEW_RESIDUALS,
        absl::StrCat(variables, " variables need more than ", best.residuals_size(), " residuals"));
  }

  NATGRAD_RETURN_IF_ERROR(AddNeighbours(store, row.key, codec, best.id(), sample));
  const Uncertainty uncertainty = EstimateUncertainty(sample);
  if (uncertainty.flaw) {
    const bool constrained = !session.spec().constraints().empty() || !best.constraints().empty() ||
                             !session.spec().rules().empty();
    return Refused(std::move(view), *uncertainty.flaw, constrained);
  }
  AddEstimates(uncertainty, sample, codec.space(), point, view);
  return view;
}

}  // namespace natgrad::server
