#include "cli/jobs/job_formulas.h"

#include <functional>

#include "base/status_macros.h"
#include "core/space/formulas/conditions.h"
#include "core/space/formulas/derived_values.h"
#include "core/support/random.h"
#include "server/spec/results/derived_metrics.h"
#include "server/spec/space_codec.h"

namespace natgrad::cli {
namespace {

// How many random points are tried for one at which a derived value is absent. They find 99% of the
// cases that fill 2% of the space. A rarer case fails only the trials that meet it.
constexpr int kAbsenceSamples = 256;

worker::DerivedFacts InputsOf(const Space& space, const Formula& formula) {
  worker::DerivedFacts facts;
  for (const int input : formula.inputs()) {
    if (input < space.size()) {
      facts.parameters.insert(space.parameters()[space.ParameterOf(input)].name);
    } else {
      facts.metrics.insert(space.derived().metric_names()[input - space.size()]);
    }
  }
  return facts;
}

// That a formula reads a conditional parameter does not settle this, since `if` may guard it.
void FindAbsentValues(const Space& space, worker::FormulaFacts& facts) {
  if (space.conditions().empty() || space.derived().empty()) return;
  Random random(1);
  for (int sample = 0; sample < kAbsenceSamples; ++sample) {
    server::MetricValues present;
    server::DeriveFromParameters(space, space.SampleUniformly(random), present);
    for (auto& [name, value] : facts.derived) {
      if (value.metrics.empty() && !present.contains(name)) value.may_be_absent = true;
    }
  }
}

client::Metrics EvaluateDerived(const server::SpaceCodec& codec, const v1::Trial& trial,
                                const client::Metrics& metrics) {
  const absl::StatusOr<Point> point = codec.Decode(trial.params());
  if (!point.ok()) return {};
  server::MetricValues measured;
  for (const auto& [name, number] : metrics) measured[name] = number;
  server::MetricValues derived;
  server::DerivedMetrics(codec.space(), *point, measured).WriteTo(derived);
  return {derived.begin(), derived.end()};
}

}  // namespace

absl::StatusOr<worker::FormulaFacts> ExamineFormulas(const v1::Spec& spec) {
  NATGRAD_ASSIGN_OR_RETURN(const server::SpaceCodec codec, server::SpaceCodec::Create(spec));
  const Space& space = codec.space();
  worker::FormulaFacts facts;
  for (const DerivedValues::Entry& entry : space.derived().entries()) {
    facts.derived[entry.name] = InputsOf(space, entry.formula);
  }
  FindAbsentValues(space, facts);
  for (const v1::Parameter& parameter : spec.parameters()) {
    if (parameter.when().empty()) continue;
    NATGRAD_ASSIGN_OR_RETURN(const auto names, Formula::NamesIn(parameter.when()));
    for (const std::string& name : names) {
      facts.deciders[parameter.name()].merge(facts.derived.contains(name)
                                                 ? std::set(facts.derived.at(name).parameters)
                                                 : std::set{name});
    }
  }
  if (!space.derived().empty()) facts.evaluate = std::bind_front(EvaluateDerived, codec);
  return facts;
}

}  // namespace natgrad::cli
