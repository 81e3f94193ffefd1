// Reads where a job's metrics, constraints, gradient and residuals are found in the output.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/suggestion.h"
#include "client/worker/job/job_sections.h"
#include "proto/layout/value_layout.h"

namespace natgrad::worker {
namespace {

// Reads where a number is found. The entry is a pattern or a table. If the table gives no place, a
// persistent simulator's answer has the number under the entry's own key.
Source ReadSource(const Entry& entry, bool persistent) {
  if (entry.type() != Entry::Type::kTable) return {Checked(entry, NumberPattern::Create)};
  entry.Allow({"pattern", "json", "column", "file"});
  const Entry pattern = entry["pattern"];
  const Entry json = entry["json"];
  const Entry column = entry["column"];
  if ((pattern && json) || (column && (pattern || json))) {
    entry.Fail("takes only one of pattern, json and column");
  }
  Source source{.file = ReadOutputFile(entry["file"])};
  if (persistent && !source.file) source.place = JsonPath::OfMember(entry.key());
  if (pattern) source.place = Checked(pattern, NumberPattern::Create);
  if (json) source.place = Checked(json, JsonPath::Parse);
  if (column) source.place = CsvColumn{column.Text()};
  return source;
}

void ReadResiduals(const Entry& root, Simulator& simulator) {
  const Entry section = root["simulator"];
  if (const Entry entry = section["residuals"]) {
    if (IsCalibration(simulator)) entry.Fail("cannot be given together with calibration_terms");
    simulator.residuals = ReadSource(entry, simulator.persistent);
  }
  if (const Entry entry = section["measured"]) {
    if (!IsCalibration(simulator)) {
      entry.Fail("needs `residuals`, which says where the simulated values are");
    }
    simulator.measured = ReadMeasurements(entry, simulator.job_folder);
  }
  if (!IsCalibration(simulator)) return;
  const v1::Objective& first = simulator.spec.objectives(0);
  const std::string reason =
      absl::StrCat("as the ", simulator.spec.objectives_size() > 1 ? "first objective" : "goal",
                   " is the sum of squared residuals");
  if (simulator.formulas.derived.contains(first.metric())) {
    ObjectiveEntry(root["goal"], first.metric()).Fail("cannot be a derived value, " + reason);
  }
  if (first.direction() == v1::DIRECTION_MAXIMIZE) {
    ObjectiveEntry(root["goal"], first.metric(), "direction").Fail("must be minimize, " + reason);
  }
}

// The metric that the last number on standard output stands for: the only objective that no formula
// gives. Any other unknown name in a formula is more likely a mistake than the last number.
std::string MetricOfLastNumber(const Entry& goal, const Simulator& simulator) {
  std::vector<std::string> measured = ObjectiveNames(simulator.spec);
  std::erase_if(measured,
                [&](const std::string& name) { return simulator.formulas.derived.contains(name); });
  if (measured.size() > 1) {
    goal["objectives"].Fail(absl::StrCat("needs a [metrics] table that says where the output has ",
                                         absl::StrJoin(measured, ", "),
                                         "; the last number can stand for only one of them"));
  }
  return measured.empty() ? kDefaultMetric : measured.front();
}

// The metrics of a job that has no [metrics] section.
std::vector<Metric> DefaultMetrics(const Entry& goal, const Simulator& simulator) {
  const std::string& objective = simulator.spec.objectives(0).metric();
  if (simulator.driver != nullptr) return {};
  if (!simulator.persistent && simulator.residuals) return {};
  std::set<std::string> needed = GoalMetrics(simulator);
  for (const auto& [name, facts] : simulator.formulas.derived) {
    needed.insert(facts.metrics.begin(), facts.metrics.end());
  }
  if (!simulator.persistent) {
    const std::string last = MetricOfLastNumber(goal, simulator);
    if (!needed.contains(last)) return {};
    return {{.name = last, .assumed = true}};
  }
  std::vector<Metric> metrics;
  if (needed.erase(objective) > 0 && !simulator.residuals) {
    metrics.push_back({objective, {JsonPath::OfMember(objective)}});
  }
  for (const std::string& name : needed) metrics.push_back({name, {JsonPath::OfMember(name)}});
  return metrics;
}

// Lets the readers of "the last number" recognize a parameter that the simulator echoes.
void NameParametersToReaders(Simulator& simulator) {
  const auto names = std::make_shared<std::set<std::string>>();
  for (const v1::Parameter& parameter : simulator.spec.parameters())
    names->insert(parameter.name());
  for (Metric& metric : simulator.metrics) {
    if (auto* reader = std::get_if<AnyNumber>(&metric.source.place)) reader->parameters = names;
  }
}

// Checks that the job reads every metric that the goal uses.
void RequireGoal(const Entry& goal, const Simulator& simulator) {
  std::vector<std::string> names = MetricNames(simulator);
  for (const auto& [name, facts] : simulator.formulas.derived) names.push_back(name);
  const auto require = [&](const Entry& user, const std::string& name) {
    if (std::ranges::count(names, name) > 0) return;
    if (std::ranges::count(simulator.spec.parameters(), name, &v1::Parameter::name) > 0) {
      user.Fail(absl::StrCat("\"", name, "\" is a parameter, and is not in [metrics]; to use it ",
                             "in the goal, give it another name with a formula in [derived]"));
      return;
    }
    user.Fail(absl::StrCat("\"", name, "\" is not in [metrics]",
                           simulator.driver != nullptr ? " or among the driver's outputs; " : "; ",
                           Suggest(name, names)));
  };
  for (const std::string& name : ObjectiveNames(simulator.spec)) {
    require(ObjectiveEntry(goal, name), name);
  }
  for (const Entry& entry : goal["constraints"].Members()) require(entry, entry.key());
}

// Checks that the job reads every metric that its formulas use, and none that a formula gives.
void RequireMetricsOfFormulas(const Entry& derived, const Simulator& simulator) {
  const std::vector<std::string> metrics = MetricNames(simulator);
  std::vector<std::string> known = metrics;
  for (const v1::Parameter& parameter : simulator.spec.parameters()) {
    known.push_back(parameter.name());
  }
  for (const auto& [name, facts] : simulator.formulas.derived) known.push_back(name);
  for (const Entry& entry : derived.Members()) {
    if (std::ranges::count(metrics, entry.key()) > 0) {
      entry.Fail("is also the name of one of the simulator's metrics");
    }
    for (const std::string& metric : MetricsBehind(simulator, entry.key())) {
      if (std::ranges::count(metrics, metric) > 0) continue;
      entry.Fail(
          absl::StrCat("needs \"", metric, "\", which is no parameter and is not in [metrics]",
                       simulator.driver != nullptr ? " or among the driver's outputs; " : "; ",
                       Suggest(metric, known)));
    }
  }
}

}  // namespace

bool IsCalibration(const Simulator& simulator) {
  return simulator.residuals || (simulator.driver != nullptr && simulator.driver->HasResiduals());
}

std::vector<std::string> MetricNames(const Simulator& simulator) {
  std::vector<std::string> names;
  if (simulator.driver != nullptr) names = simulator.driver->Metrics();
  for (const Metric& metric : simulator.metrics) names.push_back(metric.name);
  if (IsCalibration(simulator)) names.push_back(simulator.spec.objectives(0).metric());
  return names;
}

OutputFile ReadOutputFile(const Entry& entry) {
  if (!entry) return std::nullopt;
  if (!StaysInside(entry.Text())) entry.Fail("must be a path inside the trial's folder");
  return entry.Text();
}

void ReadMetrics(const Entry& root, Simulator& simulator) {
  for (const Entry& entry : root["metrics"].Members()) {
    simulator.metrics.push_back({entry.key(), ReadSource(entry, simulator.persistent)});
  }
  ReadResiduals(root, simulator);
  if (simulator.metrics.empty()) simulator.metrics = DefaultMetrics(root["goal"], simulator);
  NameParametersToReaders(simulator);
  RequireMetricsOfFormulas(root["derived"], simulator);
  RequireGoal(root["goal"], simulator);
  if (const Entry entry = root["simulator"]["constraints"]) {
    simulator.constraints = ReadSource(entry, simulator.persistent);
  }
  if (const Entry entry = root["simulator"]["gradient"]) {
    simulator.gradient = ReadSource(entry, simulator.persistent);
    if (std::ranges::none_of(simulator.spec.parameters(), IsContinuous)) {
      entry.Fail("needs a continuous parameter");
    }
  }
}

}  // namespace natgrad::worker
