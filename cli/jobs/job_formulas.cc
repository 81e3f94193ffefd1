#include "cli/jobs/job_formulas.h"

#include <functional>

#include "base/status_macros.h"
#include "core/allowed/absent_values.h"
#include "core/space/formulas/derived_values.h"
#include "server/spec/results/derived_metrics.h"
#include "server/spec/space_codec.h"

namespace natgrad::cli {
namespace {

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
absl::Status MarkAbsentValues(const server::SpaceCodec& codec, worker::FormulaFacts& facts) {
  std::vector<std::string> names;
  for (const auto& [name, value] : facts.derived) {
    if (value.metrics.empty()) names.push_back(name);
  }
  NATGRAD_ASSIGN_OR_RETURN(const auto absent,
                           FindAbsentValues(codec.space(), codec.grids(), names));
  for (const auto& [name, parameter] : absent) facts.derived.at(name).may_be_absent = true;
  return absl::OkStatus();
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
  NATGRAD_RETURN_IF_ERROR(MarkAbsentValues(codec, facts));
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
