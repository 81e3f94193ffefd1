#include "client/worker/simulator.h"

namespace natgrad::worker {

bool IsSuccessCode(const Simulator& simulator, int code) {
  return simulator.success_codes.empty() || simulator.success_codes.contains(code);
}

std::set<std::string> MetricsBehind(const Simulator& simulator, const std::string& name) {
  const auto derived = simulator.formulas.derived.find(name);
  return derived == simulator.formulas.derived.end() ? std::set{name} : derived->second.metrics;
}

std::vector<std::string> ObjectiveNames(const v1::Spec& spec) {
  std::vector<std::string> names;
  names.reserve(spec.objectives_size());
  for (const v1::Objective& objective : spec.objectives()) names.push_back(objective.metric());
  return names;
}

std::vector<std::string> GoalNames(const v1::Spec& spec) {
  std::vector<std::string> names = ObjectiveNames(spec);
  for (const v1::Constraint& constraint : spec.constraints()) names.push_back(constraint.metric());
  return names;
}

std::set<std::string> GoalMetrics(const Simulator& simulator) {
  std::set<std::string> metrics;
  for (const std::string& name : GoalNames(simulator.spec)) {
    metrics.merge(MetricsBehind(simulator, name));
  }
  return metrics;
}

}  // namespace natgrad::worker
