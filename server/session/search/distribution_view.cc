#include "server/session/search/distribution_view.h"

#include "absl/strings/str_cat.h"
#include "server/session/search/model_view.h"

namespace natgrad::server {
namespace {

void Copy(const std::vector<double>& from, google::protobuf::RepeatedField<double>* to) {
  to->Add(from.begin(), from.end());
}

void ViewGaussian(const GaussianSummary& gaussian, const Space& space, v1::Gaussian& view) {
  for (const int variable : gaussian.variables) view.add_variables(CoordinateName(space, variable));
  view.set_step_size(gaussian.step_size);
  Copy(gaussian.standard_deviations, view.mutable_standard_deviations());
  Copy(gaussian.axis_lengths, view.mutable_axis_lengths());
  Copy(gaussian.correlations, view.mutable_correlations());
}

}  // namespace

std::string CoordinateName(const Space& space, int variable) {
  for (int i = 0; i < space.parameters().size() && !space.manifolds().empty(); ++i) {
    const Parameter& parameter = space.parameters()[i];
    const int element = variable - space.offset(i);
    if (std::holds_alternative<Curved>(parameter.kind) && element >= 0 &&
        element < space.width(i)) {
      return absl::StrCat(parameter.name, ".tangent[", element, "]");
    }
  }
  return space.VariableName(variable);
}

v1::Distribution ViewDistribution(const Distribution& distribution, const SpaceCodec& codec,
                                  const Goal& goal) {
  v1::Distribution view;
  view.set_algorithm(distribution.algorithm);
  view.set_updates(distribution.updates);
  view.set_results_used(distribution.results_used);
  view.set_population(distribution.population);
  view.set_restarts(distribution.restarts);
  if (distribution.center) codec.Encode(*distribution.center, *view.mutable_center());
  if (distribution.gaussian) {
    ViewGaussian(*distribution.gaussian, codec.space(), *view.mutable_gaussian());
  }
  for (const Marginal& marginal : distribution.marginals) {
    v1::Marginal& added = *view.add_marginals();
    added.set_variable(codec.space().VariableName(marginal.variable));
    Copy(marginal.probabilities, added.mutable_probabilities());
  }
  if (distribution.model)
    *view.mutable_model() = ModelView(*distribution.model, codec, goal).Message();
  return view;
}

}  // namespace natgrad::server
