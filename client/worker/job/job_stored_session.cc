// Fits a job's simulator to a session that the job file does not describe, such as a fork.
//
// The file's [space] and [goal] still say what the simulator's inputs and outputs mean: the order
// of the parameters, and which metric a lone number, a gradient or residuals belong to. So the
// simulator is read under the file's own goal, and only then checked against the session's.
#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/suggestion.h"
#include "client/worker/input/forms.h"
#include "client/worker/input/inputs.h"
#include "client/worker/job/job_sections.h"

namespace natgrad::worker {
namespace {

std::string TheSession(const v1::Session& stored) {
  return absl::StrCat("the session \"", stored.id(), "\"");
}

// The stored spec with its parameters in the file's order. The two must have the same parameters.
v1::Spec InOrderOfFile(const Entry& space, const v1::Spec& of_file, const v1::Session& stored) {
  std::map<std::string, const v1::Parameter*> unmatched;
  for (const v1::Parameter& parameter : stored.spec().parameters()) {
    unmatched[parameter.name()] = &parameter;
  }
  v1::Spec spec = stored.spec();
  spec.clear_parameters();
  for (const v1::Parameter& parameter : of_file.parameters()) {
    const auto match = unmatched.extract(parameter.name());
    if (match.empty()) {
      space[parameter.name()].Fail(absl::StrCat("is no parameter of ", TheSession(stored)));
    } else if (match.mapped()->kind_case() != parameter.kind_case() ||
               ShapeOf(*match.mapped()) != ShapeOf(parameter)) {
      space[parameter.name()].Fail(
          absl::StrCat("has another type or size in ", TheSession(stored)));
    }
    *spec.add_parameters() = match.empty() ? parameter : *match.mapped();
  }
  if (!unmatched.empty()) {
    space.Fail(absl::StrCat("lacks the parameter \"", unmatched.begin()->first, "\" of ",
                            TheSession(stored)));
  }
  return spec;
}

// A simulator that got a rounded point would have its result stored under another point.
void RequireEnoughDigits(const Entry& space, const v1::Spec& spec, const Simulator& simulator,
                         const v1::Session& stored) {
  for (int i = 0; i < spec.parameters_size(); ++i) {
    if (google::protobuf::util::MessageDifferencer::Equals(spec.parameters(i),
                                                           simulator.spec.parameters(i))) {
      continue;
    }
    space[spec.parameters(i).name()].Fail(absl::StrCat(
        "a placeholder's format writes fewer digits than ", TheSession(stored), " gives it"));
  }
}

// The trials of the stored session bring only its own derived values.
void RequireStoredPlaceholders(const Entry& derived, const Simulator& simulator,
                               const v1::Session& stored) {
  for (const Template* text : TemplatesOf(simulator)) {
    for (const std::string& name : text->names()) {
      if (!derived[name] || stored.spec().derived().contains(name)) continue;
      derived[name].Fail(
          absl::StrCat("is a placeholder, but no derived value of ", TheSession(stored)));
    }
  }
}

// The file's derived values that the simulator gets, with those that their formulas may read.
// Formulas are not parsed here, so a name counts wherever it occurs in one.
std::set<std::string> DerivedBehindInputs(const v1::Spec& of_file, const FormulaFacts& formulas,
                                          const Simulator& simulator) {
  std::set<std::string> placeholders;
  for (const Template* text : TemplatesOf(simulator)) placeholders.merge(text->names());
  std::set<std::string> found;
  std::vector<std::string> unread;
  const auto add_if = [&](const auto& counts) {
    for (const auto& [name, facts] : formulas.derived) {
      if (facts.metrics.empty() && counts(name) && found.insert(name).second)
        unread.push_back(name);
    }
  };
  const bool gets_all = simulator.json_input || simulator.persistent;
  add_if([&](const std::string& name) { return gets_all || placeholders.contains(name); });
  while (!unread.empty()) {
    const std::string& formula = of_file.derived().at(unread.back());
    unread.pop_back();
    add_if([&](const std::string& name) { return absl::StrContains(formula, name); });
  }
  return found;
}

// The simulator gets the session's derived values, which must be those that the file defines.
void RequireStoredInputs(const Entry& derived, const v1::Spec& of_file,
                         const FormulaFacts& formulas_of_file, const Simulator& simulator,
                         const v1::Session& stored) {
  for (const std::string& name : DerivedBehindInputs(of_file, formulas_of_file, simulator)) {
    const auto formula = stored.spec().derived().find(name);
    if (formula == stored.spec().derived().end() || formula->second == of_file.derived().at(name))
      continue;
    derived[name].Fail(absl::StrCat("reaches the simulator, but is \"", formula->second, "\" in ",
                                    TheSession(stored),
                                    "; write that formula here, or give the job a new name"));
  }
}

// `simulator` has the stored session's formulas, and still the file's goal.
void RequireStoredGoal(const Entry& root, const Simulator& simulator, const v1::Session& stored) {
  const v1::Objective& objective = stored.spec().objectives(0);
  const std::string& own_metric = simulator.spec.objectives(0).metric();
  const bool has_gradient =
      simulator.gradient || (simulator.driver != nullptr && simulator.driver->HasGradient());
  if ((has_gradient || IsCalibration(simulator)) && objective.metric() != own_metric) {
    const char* rank = stored.spec().objectives_size() > 1 ? "first " : "";
    ObjectiveEntry(root["goal"], own_metric)
        .Fail(absl::StrCat("the simulator's ",
                           has_gradient ? "gradient belongs" : "residuals belong", " to \"",
                           own_metric, "\", but the ", rank, "objective of ", TheSession(stored),
                           " is \"", objective.metric(), "\""));
  }
  if (IsCalibration(simulator) && objective.direction() == v1::DIRECTION_MAXIMIZE) {
    root["simulator"].Fail(absl::StrCat("gives residuals, whose sum of squares ",
                                        TheSession(stored), " would maximize"));
  }

  const std::vector<std::string> given = MetricNames(simulator);
  const auto require = [&](const std::string& metric) {
    if (std::ranges::count(given, metric) > 0) return;
    root["metrics"].Fail(absl::StrCat("lacks \"", metric, "\", which ", TheSession(stored),
                                      " needs; ", Suggest(metric, given)));
  };
  for (const std::string& name : GoalNames(stored.spec())) {
    std::ranges::for_each(MetricsBehind(simulator, name), require);
  }
}

// The file's `progress` shows the file's first objective. A session with another one must not take
// those numbers for its own.
void DropForeignProgress(const Entry& progress, Simulator& simulator, const v1::Session& stored) {
  const std::string& own_metric = simulator.spec.objectives(0).metric();
  const std::string& stored_metric = stored.spec().objectives(0).metric();
  if (!simulator.progress || own_metric == stored_metric) return;
  simulator.progress.reset();
  if (!stored.spec().stop_early()) return;
  progress.Fail(absl::StrCat("shows \"", own_metric, "\", but ", TheSession(stored),
                             " stops trials early by \"", stored_metric,
                             "\"; make that the goal here, and let `progress` show it"));
}

}  // namespace

Simulator ReadSimulatorFor(const Entry& root, const v1::Spec& of_file,
                           const FormulaFacts& formulas_of_file, const v1::Session& stored,
                           const FormulaFacts& stored_formulas,
                           const std::filesystem::path& job_folder) {
  const v1::Spec spec = InOrderOfFile(root["space"], of_file, stored);
  v1::Spec with_goal_of_file = spec;
  *with_goal_of_file.mutable_objectives() = of_file.objectives();
  *with_goal_of_file.mutable_constraints() = of_file.constraints();
  // The file's goal may use derived values that the session lacks.
  FormulaFacts formulas = stored_formulas;
  formulas.derived.insert(formulas_of_file.derived.begin(), formulas_of_file.derived.end());
  Simulator simulator = ReadSimulator(root, with_goal_of_file, formulas, job_folder);
  simulator.formulas = stored_formulas;
  RequireStoredPlaceholders(root["derived"], simulator, stored);
  RequireStoredInputs(root["derived"], of_file, formulas_of_file, simulator, stored);
  RequireEnoughDigits(root["space"], spec, simulator, stored);
  RequireStoredGoal(root, simulator, stored);
  DropForeignProgress(root["simulator"]["progress"], simulator, stored);
  simulator.spec = spec;
  return simulator;
}

std::string DescribeUnusedFormulas(const v1::Spec& of_file, const v1::Session& stored) {
  const v1::Spec& spec = stored.spec();
  std::set<std::string> keys;
  if (!std::ranges::is_permutation(of_file.rules(), spec.rules())) keys.insert("rules");
  for (const auto& [name, formula] : of_file.derived()) {
    if (!spec.derived().contains(name) || spec.derived().at(name) != formula)
      keys.insert("derived." + name);
  }
  std::map<std::string, std::string> conditions;
  for (const v1::Parameter& parameter : spec.parameters())
    conditions[parameter.name()] = parameter.when();
  for (const v1::Parameter& parameter : of_file.parameters()) {
    if (conditions[parameter.name()] != parameter.when())
      keys.insert(absl::StrCat("space.", parameter.name(), ".when"));
  }
  if (keys.empty()) return "";
  return absl::StrCat("the job file differs from ", TheSession(stored), " in ",
                      absl::StrJoin(keys, ", "),
                      "; the session's formulas apply, and only `natgrad fork` changes them");
}

}  // namespace natgrad::worker
