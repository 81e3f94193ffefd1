#include <algorithm>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "client/worker/job_sections.h"
#include "client/worker/suggestion.h"

namespace natgrad::worker {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxTemplateBytes = 64 << 20;

bool StaysInside(const fs::path& path) {
  const fs::path normal = path.lexically_normal();
  return path.is_relative() && !normal.empty() && normal != "." && *normal.begin() != "..";
}

// A path below the job's folder keeps its place; any other comes in under its last name.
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
  // Templates come last, so that one can replace a file of a copied folder.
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

void ReadCommand(const Entry& command, const Shapes& shapes, Simulator& simulator) {
  if (command.type() != Entry::Type::kList || command.Items().empty()) {
    command.Fail(R"(must list the program and its arguments, as in ["ngspice", "-b", "a.cir"])");
    return;
  }
  const std::vector<Entry> words = command.Items();
  simulator.program = words.front().Text();
  if (simulator.program.empty() || absl::StrContains(simulator.program, "{{")) {
    words.front().Fail("must be a program's name or path, without placeholders");
  }
  if (absl::StrContains(simulator.program, '/')) {
    simulator.program = (simulator.job_folder / simulator.program).lexically_normal();
  }
  for (size_t i = 1; i < words.size(); ++i) {
    const absl::StatusOr<Template> argument = Template::Parse(words[i].Text(), shapes);
    if (!argument.ok()) words[i].Fail(ViolationOf(argument.status())->cause);
    simulator.arguments.push_back(argument.value_or(Template()));
  }
}

NumberPattern ReadPattern(const Entry& entry) {
  const absl::StatusOr<NumberPattern> pattern = NumberPattern::Create(entry.Text());
  if (!pattern.ok()) entry.Fail(std::string(pattern.status().message()));
  return pattern.value_or(NumberPattern());
}

Metric ReadMetric(const Entry& entry) {
  Metric metric{.name = entry.key()};
  if (entry.type() != Entry::Type::kTable) {
    metric.pattern = ReadPattern(entry);
    return metric;
  }
  entry.Allow({"pattern", "file"});
  if (const Entry pattern = entry["pattern"]) metric.pattern = ReadPattern(pattern);
  if (const Entry file = entry["file"]) {
    metric.file = file.Text();
    if (!StaysInside(*metric.file)) file.Fail("must be a path inside the trial's folder");
  }
  return metric;
}

std::vector<Metric> ReadMetrics(const Entry& root, const std::string& objective) {
  std::vector<Metric> metrics;
  for (const Entry& entry : root["metrics"].Members()) metrics.push_back(ReadMetric(entry));
  if (metrics.empty()) metrics.push_back({.name = objective});

  std::vector<std::string> names(metrics.size());
  std::ranges::transform(metrics, names.begin(), &Metric::name);
  const auto require = [&](const Entry& user, const std::string& name) {
    if (std::ranges::count(names, name) > 0) return;
    user.Fail(absl::StrCat("\"", name, "\" is not in [metrics]; ", Suggest(name, names)));
  };
  require(root["goal"]["metric"], objective);
  for (const Entry& entry : root["goal"]["constraints"].Members()) require(entry, entry.key());
  return metrics;
}

// A parameter that cannot reach the simulator would only waste the budget.
void RequireEveryParameter(const Entry& space, const Simulator& simulator) {
  std::set<std::string> used;
  for (const Template& argument : simulator.arguments) used.merge(argument.names());
  for (const Input& input : simulator.inputs) {
    if (input.content) used.merge(input.content->names());
  }
  for (const Entry& parameter : space.Members()) {
    if (used.contains(parameter.key())) continue;
    parameter.Fail(absl::StrCat("never reaches the simulator; put {{", parameter.key(),
                                "}} in the command or a template"));
  }
}

}  // namespace

Simulator ReadSimulator(const Entry& root, const v1::Spec& spec, const fs::path& job_folder) {
  const Entry section = root["simulator"];
  section.Allow({"command", "templates", "files", "timeout", "workers"});
  const Shapes shapes = PlaceholderShapes(spec);
  std::error_code ignored;
  Simulator simulator{.job_folder = fs::canonical(job_folder / ".", ignored)};
  ReadCommand(section["command"], shapes, simulator);
  simulator.inputs = ReadInputs(section, shapes, job_folder);
  simulator.metrics = ReadMetrics(root, spec.objectives(0).metric());
  if (const Entry timeout = section["timeout"]) simulator.timeout = timeout.Duration();
  RequireEveryParameter(root["space"], simulator);
  return simulator;
}

}  // namespace natgrad::worker
