#include "client/worker/input/inputs.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "client/cpp/json_writer.h"
#include "client/cpp/space.h"
#include "client/cpp/text.h"

namespace natgrad::worker {

namespace fs = std::filesystem;

namespace {

// The trial's values that are derived from its parameters alone.
client::Metrics DerivedInputs(const Simulator& simulator, const v1::Trial& trial) {
  client::Metrics inputs;
  for (const auto& [name, facts] : simulator.formulas.derived) {
    if (!facts.metrics.empty()) continue;
    if (const auto number = client::GetDerived(trial, name); number.ok()) inputs[name] = *number;
  }
  return inputs;
}

}  // namespace

bool HasDerivedInputs(const Simulator& simulator) {
  return std::ranges::any_of(simulator.formulas.derived,
                             [](const auto& entry) { return entry.second.metrics.empty(); });
}

Shapes PlaceholderShapes(const Simulator& simulator) {
  Shapes shapes;
  for (const auto& [name, value] : PlaceholderValues({}, {})) shapes[name] = {};
  for (const v1::Parameter& parameter : simulator.spec.parameters()) {
    shapes[parameter.name()] = ShapeOf(parameter);
    shapes[parameter.name()].condition = parameter.when();
  }
  for (const auto& [name, facts] : simulator.formulas.derived) {
    // No `when` reads like this, so only the value's own block vouches for it.
    shapes[name] = {.condition = facts.may_be_absent ? "#active " + name : "",
                    .derived = true,
                    .needs_metrics = !facts.metrics.empty()};
  }
  return shapes;
}

Values PlaceholderValues(const Simulator& simulator, const v1::Trial& trial) {
  Values values = trial.params();
  for (const auto& [name, number] : DerivedInputs(simulator, trial)) values[name].set_real(number);
  values.insert({{"trial.id", client::MakeValue(trial.id())},
                 {"trial.seed", client::MakeValue(trial.seed())},
                 {"job.dir", client::MakeValue(simulator.job_folder.string())}});
  return values;
}

std::vector<const Template*> TemplatesOf(const Simulator& simulator) {
  std::vector<const Template*> templates;
  templates.reserve(simulator.arguments.size());
  for (const Template& argument : simulator.arguments) templates.push_back(&argument);
  for (const auto& [name, value] : simulator.environment) templates.push_back(&value);
  for (const Input& input : simulator.inputs) {
    if (input.content) templates.push_back(&*input.content);
  }
  return templates;
}

absl::Status CheckFormats(const Simulator& simulator, const v1::Trial& trial) {
  const Values values = PlaceholderValues(simulator, trial);
  for (const Template* text : TemplatesOf(simulator)) {
    NATGRAD_RETURN_IF_ERROR(text->CheckFormats(values));
  }
  return absl::OkStatus();
}

absl::Status CopyFiles(const Simulator& simulator, const fs::path& folder) {
  for (const Input& input : simulator.inputs) {
    if (input.content) continue;
    std::error_code error;
    fs::create_directories((folder / input.name).parent_path(), error);
    fs::copy(input.source, folder / input.name, fs::copy_options::recursive, error);
    // The library reports a full disk as an input/output error.
    if (error) NATGRAD_RETURN_IF_ERROR(RequireRoom(folder));
    if (error) return SystemError("cannot copy " + input.source.string(), error.value());
  }
  return absl::OkStatus();
}

absl::Status WriteTemplates(const Simulator& simulator, const Values& values,
                            const fs::path& folder) {
  for (const Input& input : simulator.inputs) {
    if (!input.content) continue;
    std::error_code ignored;
    fs::create_directories((folder / input.name).parent_path(), ignored);
    NATGRAD_RETURN_IF_ERROR(WriteFile(folder / input.name, input.content->Render(values)));
  }
  return absl::OkStatus();
}

Invocation MakeInvocation(const Simulator& simulator, const Values& values) {
  Invocation invocation{.command = {simulator.program}};
  for (const Template& argument : simulator.arguments) {
    std::ranges::move(argument.RenderWords(values), std::back_inserter(invocation.command));
  }
  for (const auto& [name, value] : simulator.environment) {
    if (const std::optional<std::string> text = value.RenderUnlessLeftOut(values)) {
      invocation.environment[name] = *text;
    } else {
      invocation.unset_variables.insert(name);
    }
  }
  return invocation;
}

std::string RequestLine(const Simulator& simulator, const v1::Trial& trial,
                        const fs::path& folder) {
  client::JsonWriter json;
  json.StartObject().Key("id").Integer(trial.id()).Key("seed").Integer(trial.seed());
  json.Key("folder").String(folder.native());
  json.Key("params").StartObject();
  for (const v1::Parameter& parameter : simulator.spec.parameters()) {
    if (!trial.params().contains(parameter.name())) continue;
    json.Key(parameter.name())
        .Value(trial.params().at(parameter.name()), client::RealSpelling::kForSimulator);
  }
  json.EndObject();
  if (HasDerivedInputs(simulator)) {
    json.Key("derived").StartObject();
    for (const auto& [name, number] : DerivedInputs(simulator, trial)) {
      json.Key(name).Value(client::MakeValue(number), client::RealSpelling::kForSimulator);
    }
    json.EndObject();
  }
  return json.EndObject().Text() + "\n";
}

}  // namespace natgrad::worker
