#include "server/session/search/model_view.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/status_macros.h"
#include "core/boolean/exact_model.h"
#include "core/boolean/spin_coding.h"
#include "core/space/formulas/conditions.h"
#include "core/space/formulas/rules.h"
#include "core/space/parameter_variables.h"
#include "server/analysis/analyze.h"

namespace natgrad::server {
namespace {

std::vector<int> SpinsUsedBy(const Polynomial& polynomial) {
  std::vector<int> spins;
  for (const Term& term : polynomial) {
    spins.insert(spins.end(), term.monomial.begin(), term.monomial.end());
  }
  std::ranges::sort(spins);
  spins.erase(std::unique(spins.begin(), spins.end()), spins.end());
  return spins;
}

// `spins` are in rising order.
std::vector<v1::BooleanVariable> ViewSpins(const std::vector<int>& spins, const SpaceCodec& codec) {
  const Space& space = codec.space();
  Params minus;
  Params plus;
  codec.EncodeAll(PointOf(space, SpinVector(space.free_variables().size(), -1)), minus);
  codec.EncodeAll(PointOf(space, SpinVector(space.free_variables().size(), 1)), plus);
  std::vector<v1::BooleanVariable> variables;
  int parameter = 0;
  for (const int spin : spins) {
    const int position = space.free_variables()[spin];
    while (position >= space.offset(parameter) + space.width(parameter)) ++parameter;
    const std::string name = space.VariableName(position);
    if (HasElements(space.parameters()[parameter])) {
      const Variable& element = space.variable(position);
      variables.push_back(WholeVariable(name, element.lower(), element.upper()));
    } else {
      v1::BooleanVariable& variable = variables.emplace_back();
      variable.set_name(name);
      *variable.mutable_minus() = minus[name];
      *variable.mutable_plus() = plus[name];
    }
  }
  return variables;
}

}  // namespace

ModelView::ModelView(LearnedModel model, SpaceCodec codec, const Goal& goal)
    : model_(std::move(model)), codec_(std::move(codec)), maximize_(goal.maximizes()) {
  named_.polynomial = Simplified(Scaled(std::exchange(model_.polynomial, {}), goal.Orient(1)));
  used_spins_ = SpinsUsedBy(named_.polynomial);
  named_.variables = ViewSpins(used_spins_, codec_);
  for (Term& term : named_.polynomial) {
    for (int& spin : term.monomial) {
      spin = std::ranges::lower_bound(used_spins_, spin) - used_spins_.begin();
    }
  }
}

v1::LearnedModel ModelView::Message() const {
  v1::LearnedModel view;
  *view.mutable_polynomial() = ViewPolynomial(named_);
  view.set_of_ranks(model_.of_ranks);
  view.set_exact(model_.exact);
  view.set_results(model_.results);
  if (model_.held_out_r2) view.set_held_out_r2(*model_.held_out_r2);
  if (model_.held_out_rank_correlation) {
    view.set_held_out_rank_correlation(*model_.held_out_rank_correlation);
  }
  return view;
}

absl::StatusOr<v1::AnalyzeResponse> ModelView::Analyze(const v1::Session& session,
                                                       const v1::AnalyzeRequest& request) const {
  AnalysisSubject subject{.named = named_, .maximize = maximize_};
  if (session.has_best_trial()) {
    NATGRAD_ASSIGN_OR_RETURN(const Point best, codec_.Decode(session.best_trial().params()));
    const SpinVector spins = SpinsOf(codec_.space(), best);
    subject.best.emplace();
    for (const int spin : used_spins_) subject.best->push_back(spins[spin]);
  }
  NATGRAD_ASSIGN_OR_RETURN(v1::AnalyzeResponse response, AnalyzeSubject(subject, request));
  *response.mutable_model() = Message();
  if (!response.has_gap()) return response;
  v1::Gap& gap = *response.mutable_gap();
  const double best_value = session.progress().best_value();
  gap.set_best_trial_id(session.best_trial().id());
  gap.set_best_value(best_value);
  gap.set_ignores_constraints(
      !session.spec().constraints().empty() || !session.best_trial().constraints().empty() ||
      !codec_.space().rules().empty() || !codec_.space().conditions().empty());
  if (!model_.exact || model_.of_ranks) return response;

  if (std::abs(gap.predicted() - best_value) > ExactTolerance(named_.polynomial).of_any_result()) {
    // The best trial came after this copy of the model was made.
    response.mutable_model()->set_exact(false);
  } else {
    // Rounding in the fit must not put the bound beyond a result. A looser bound still holds.
    const double bound = response.bound().value();
    response.mutable_bound()->set_value(maximize_ ? std::max(bound, best_value)
                                                  : std::min(bound, best_value));
  }
  return response;
}

}  // namespace natgrad::server
