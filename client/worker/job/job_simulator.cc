// Reads the [simulator] section of a job file.
#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/field_error.h"
#include "client/worker/drivers/dakota.h"
#include "client/worker/drivers/nomad.h"
#include "client/worker/input/inputs.h"
#include "client/worker/job/job_sections.h"

namespace natgrad::worker {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxTemplateBytes = 64 << 20;

// Reads an item of `files` or `templates`. A path below the job's folder keeps its relative path in
// the trial's folder; any other path keeps only its last name.
Input ReadInput(const Entry& entry, const fs::path& job_folder) {
  fs::path path = fs::path(entry.Text()).lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  Input input{.source = job_folder / path, .name = StaysInside(path) ? path : path.filename()};
  if (!StaysInside(input.name)) entry.Fail("must end in the name of a file or folder");
  std::error_code error;
  if (!fs::exists(input.source, error)) entry.Fail(input.source.string() + " does not exist");
  return input;
}

Template ReadTemplate(const Entry& entry, const fs::path& path, const Shapes& shapes) {
  const absl::StatusOr<std::string> text = ReadFile(path, kMaxTemplateBytes);
  if (!text.ok()) entry.Fail(std::string(text.status().message()));
  const absl::StatusOr<Template> content = Template::Parse(text.value_or(""), shapes);
  if (!content.ok()) {
    entry.FailElsewhere(absl::StrCat(path.string(), ":", content.status().message()));
  }
  return content.value_or(Template());
}

std::vector<Input> ReadInputs(const Entry& section, const Shapes& shapes,
                              const fs::path& job_folder) {
  std::vector<Input> inputs;
  std::set<fs::path> names;
  for (const std::string key : {"files", "templates"}) {
    for (const Entry& entry : section[key].Items()) {
      Input input = ReadInput(entry, job_folder);
      if (!names.insert(input.name).second) entry.Fail(input.name.string() + " is given twice");
      if (key == "templates") input.content = ReadTemplate(entry, input.source, shapes);
      inputs.push_back(std::move(input));
    }
  }
  return inputs;
}

// Reads an argument of the command, or the value of an environment variable.
Template ReadWord(const Entry& entry, const Shapes& shapes, bool persistent) {
  const absl::StatusOr<Template> word = Template::Parse(entry.Text(), shapes);
  if (!word.ok()) {
    entry.Fail(ViolationOf(word.status())->cause);
    return {};
  }
  std::set<std::string> names = word->names();
  names.merge(word->block_names());
  for (const std::string& name : names) {
    if (!persistent || name == "job.dir") continue;
    entry.Fail(
        absl::StrCat("cannot hold {{", name, "}}: a persistent simulator serves many trials"));
  }
  return *word;
}

void ReadEnvironment(const Entry& environment, const Shapes& shapes, Simulator& simulator) {
  for (const Entry& entry : environment.Members()) {
    const std::string& name = entry.key();
    if (name.empty() || name.find_first_of(std::string("=\0", 2)) != std::string::npos) {
      entry.Fail("cannot be the name of an environment variable");
    }
    simulator.environment[name] = ReadWord(entry, shapes, simulator.persistent);
  }
}

void ReadCommand(const Entry& command, const Shapes& shapes, Simulator& simulator) {
  if (command.type() != Entry::Type::kList || command.Items().empty()) {
    command.Fail(R"(must list the program and its arguments, as in ["ngspice", "-b", "a.cir"])");
    return;
  }
  const std::vector<Entry> words = command.Items();
  simulator.program = words.front().Text();
  if (simulator.program.empty() || absl::StrContains(simulator.program, "{{")) {
    words.front().Fail(
        "must be a program's name or path, without placeholders; a path such as \"./simulate.sh\" "
        "starts at the job's folder, and needs no {{job.dir}}");
  }
  std::error_code ignored;
  const bool local_driver = simulator.driver != nullptr &&
                            fs::is_regular_file(simulator.job_folder / simulator.program, ignored);
  if (local_driver || absl::StrContains(simulator.program, '/')) {
    simulator.program = (simulator.job_folder / simulator.program).lexically_normal();
  }
  for (size_t i = 1; i < words.size(); ++i) {
    simulator.arguments.push_back(ReadWord(words[i], shapes, simulator.persistent));
  }
}

// Gives the parameters the precisions of their formats. The user writes no precision, so the
// server's errors about one are placed at the placeholder that set it.
void LimitPrecisions(const Entry& section, Simulator& simulator) {
  std::map<std::string, std::string> places;  // By parameter.
  const auto limit = [&](const Template& text, const auto& place_of_line) {
    const auto roundings = text.LimitPrecisions(simulator.spec);
    if (!roundings.ok()) return section.Fail(std::string(roundings.status().message()));
    for (const auto& [name, rounding] : *roundings) {
      places[name] = absl::StrCat(place_of_line(rounding.line), ": ", rounding.placeholder);
    }
  };
  for (const Template& argument : simulator.arguments) {
    limit(argument, [&](int64_t) { return section["command"].Place(); });
  }
  for (const auto& variable : simulator.environment) {
    limit(variable.second, [&](int64_t) { return section["environment"][variable.first].Place(); });
  }
  for (const Input& input : simulator.inputs) {
    if (!input.content) continue;
    limit(*input.content,
          [&](int64_t line) { return absl::StrCat(input.source.string(), ":", line); });
  }
  for (int i = 0; i < simulator.spec.parameters_size(); ++i) {
    const auto place = places.find(simulator.spec.parameters(i).name());
    if (place == places.end()) continue;
    section.PlaceElsewhere(absl::StrCat("session.spec.parameters[", i, "].precision"),
                           place->second);
  }
}

// The objectives that neither a formula nor [metrics] gives, in their order.
std::vector<std::string> ObjectivesLeftToDriver(const Entry& metrics, const Simulator& simulator) {
  std::vector<std::string> names = ObjectiveNames(simulator.spec);
  std::erase_if(names, [&](const std::string& name) {
    return simulator.formulas.derived.contains(name) || metrics[name];
  });
  return names;
}

// Reads the keys that pass the whole point at once: persistent, stdin, dakota and nomad.
void ReadConvention(const Entry& root, Simulator& simulator) {
  const Entry section = root["simulator"];
  simulator.persistent = section["persistent"] && section["persistent"].Boolean();
  simulator.json_input = section["stdin"] && section["stdin"].Word({"none", "json"}) == "json";
  const Entry dakota = section["dakota"];
  const Entry nomad = section["nomad"];
  if ((dakota && nomad) || (simulator.persistent && (dakota || nomad))) {
    section.Fail("takes only one of persistent, dakota and nomad");
  }
  if (dakota) simulator.driver = ReadDakota(dakota, simulator.spec, simulator.job_folder);
  if (nomad) {
    simulator.driver =
        ReadNomad(nomad, simulator.spec, ObjectivesLeftToDriver(root["metrics"], simulator));
  }
  if (const Entry startup = section["startup_timeout"]) {
    simulator.startup_timeout = startup.Duration();
    if (!simulator.persistent) startup.Fail("is only for a persistent simulator");
  }
}

// The parameters that bear on the simulator's input, or on the goal through a formula.
std::set<std::string> ParametersInUse(const Simulator& simulator) {
  const FormulaFacts& formulas = simulator.formulas;
  std::set<std::string> used;
  const auto add_derived = [&](const std::string& name) {
    if (!formulas.derived.contains(name)) return;
    const std::set<std::string>& parameters = formulas.derived.at(name).parameters;
    used.insert(parameters.begin(), parameters.end());
  };
  std::ranges::for_each(GoalNames(simulator.spec), add_derived);
  std::vector<const Template*> texts = TemplatesOf(simulator);
  if (const auto& scheduler = simulator.scheduler) {
    for (const Template& option : scheduler->options) texts.push_back(&option);
    for (const Template& argument : scheduler->submit.arguments) texts.push_back(&argument);
  }
  for (const Template* text : texts) {
    std::ranges::for_each(text->names(), add_derived);
    used.merge(text->names());
    for (const std::string& name : text->block_names()) {
      if (!formulas.deciders.contains(name)) continue;
      used.insert(formulas.deciders.at(name).begin(), formulas.deciders.at(name).end());
    }
  }
  return used;
}

// A parameter that cannot reach the simulator would only waste the budget.
void RequireEveryParameter(const Entry& space, const Simulator& simulator) {
  if (simulator.json_input || simulator.persistent || simulator.driver != nullptr) return;
  const std::set<std::string> used = ParametersInUse(simulator);
  for (const Entry& parameter : space.Members()) {
    if (used.contains(parameter.key())) continue;
    parameter.Fail(absl::StrCat("never reaches the simulator; put {{", parameter.key(),
                                "}} in the command, a template or the environment"));
  }
}

bool GetsDerivedValues(const Simulator& simulator) {
  if (simulator.json_input || simulator.persistent) return HasDerivedInputs(simulator);
  for (const Template* text : TemplatesOf(simulator)) {
    for (const std::string& name : text->names()) {
      if (simulator.formulas.derived.contains(name)) return true;
    }
  }
  return false;
}

// Builds Simulator::settings. Sessions store the digests of these texts, so their form is fixed.
std::map<std::string, std::string> ReadSettings(const Entry& root, const Simulator& simulator) {
  const v1::Spec& spec = simulator.spec;
  std::map<std::string, std::string> settings;
  for (const std::string key : {"command", "environment", "stdin", "persistent", "dakota", "nomad",
                                "constraints", "gradient", "residuals", "success_codes", "fail"}) {
    if (const Entry entry = root["simulator"][key]) {
      settings["simulator." + key] = entry.CanonicalText();
    }
  }
  // Another module may be another version of the solver.
  if (const Entry setup = root["scheduler"]["setup"]) {
    settings["scheduler.setup"] = setup.CanonicalText();
  }
  // A driver's outputs may take their names from the objectives, so that a fork which reorders
  // those would swap their numbers.
  if (simulator.driver != nullptr && spec.objectives_size() > 1 &&
      !root["simulator"]["dakota"]["responses"]) {
    settings["goal.objectives"] = absl::StrJoin(simulator.driver->Metrics(), "\n");
  }
  // Only the measured numbers count, not how their file is named or formatted.
  if (const auto& measured = simulator.measured) {
    std::string& text = settings["simulator.measured"];
    for (size_t i = 0; i < measured->values.size(); ++i) {
      absl::StrAppend(&text, NumberText(measured->values[i]), " ", NumberText(measured->factors[i]),
                      "\n");
    }
  }
  // A fork that redefines one of the simulator's inputs changes what a point's result is.
  if (GetsDerivedValues(simulator)) {
    for (const auto& [name, facts] : simulator.formulas.derived) {
      if (!facts.metrics.empty() || !spec.derived().contains(name)) continue;
      absl::StrAppend(&settings["derived"], name, " = ", spec.derived().at(name), "\n");
    }
  }
  // An empty setting means that the metric is read in the default way.
  for (const std::string& metric : GoalMetrics(simulator)) settings[kMetricPrefix + metric] = "";
  for (const Entry& entry : root["metrics"].Members()) {
    settings[kMetricPrefix + entry.key()] = entry.CanonicalText();
  }
  return settings;
}

}  // namespace

Simulator ReadSimulator(const Entry& root, const v1::Spec& spec, const FormulaFacts& formulas,
                        const fs::path& job_folder) {
  const Entry section = root["simulator"];
  section.Allow({"command",    "templates",       "files",    "environment", "stdin",
                 "persistent", "startup_timeout", "dakota",   "nomad",       "constraints",
                 "gradient",   "residuals",       "measured", "timeout",     "workers",
                 "keep",       "success_codes",   "fail",     "retry",       "pause_after",
                 "progress"});
  std::error_code ignored;
  Simulator simulator{
      .spec = spec, .formulas = formulas, .job_folder = fs::canonical(job_folder / ".", ignored)};
  const Shapes shapes = PlaceholderShapes(simulator);
  ReadConvention(root, simulator);
  // A misspelt name makes a formula need a metric. That is reported before the formula's
  // placeholder.
  ReadMetrics(root, simulator);
  ReadCommand(section["command"], shapes, simulator);
  ReadEnvironment(section["environment"], shapes, simulator);
  simulator.inputs = ReadInputs(section, shapes, job_folder);
  LimitPrecisions(section, simulator);
  ReadFailureRules(section, simulator);
  simulator.progress = ReadProgress(root);
  if (const Entry timeout = section["timeout"]) simulator.timeout = timeout.Duration();
  simulator.scheduler = ReadScheduler(root, simulator);
  RequireEveryParameter(root["space"], simulator);
  simulator.settings = ReadSettings(root, simulator);
  return simulator;
}

}  // namespace natgrad::worker
