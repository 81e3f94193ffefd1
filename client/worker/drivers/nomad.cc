#include "client/worker/drivers/nomad.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "base/suggestion.h"
#include "client/cpp/text.h"
#include "client/table/cell.h"
#include "client/worker/drivers/inactive_values.h"
#include "client/worker/output/printed_text.h"
#include "client/worker/simulator.h"

namespace natgrad::worker {
namespace {

constexpr char kPointFile[] = "x.txt";

// What one output of the black box is used for.
enum class Role : uint8_t { kObjective, kConstraint, kExtra };

std::vector<std::string> Words(absl::string_view text) {
  return absl::StrSplit(text, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty());
}

struct Nomad : Driver {
  std::vector<std::string> Metrics() const override { return names; }

  absl::Status Prepare(const v1::Trial& trial, const std::filesystem::path& folder,
                       Invocation& invocation) const override {
    const v1::Trial complete = WithInactiveValues(trial, inactive);
    std::vector<std::string> point;
    for (const std::string& name : parameters) {
      const v1::Value& value = complete.params().at(name);
      point.push_back(value.has_boolean() ? absl::StrCat(value.boolean() ? 1 : 0)
                                          : client::InputText(value));
    }
    invocation.command.emplace_back(kPointFile);
    return WriteFile(folder / kPointFile, absl::StrJoin(point, " ") + "\n");
  }

  absl::Status Read(const v1::Trial& /*trial*/, Outputs& outputs,
                    v1::Result& result) const override {
    NATGRAD_ASSIGN_OR_RETURN(const Tail* tail, outputs.Text(file));
    NATGRAD_RETURN_IF_ERROR(RefuseUtf16(*tail));
    if (tail->cut) return absl::OutOfRangeError("the output is longer than 8 MiB");
    const std::string printed = PrintedText(*tail);
    const absl::string_view text = absl::StripLeadingAsciiWhitespace(printed);
    // NOMAD reads the first line and ignores the rest. If that line is short, the outputs may stand
    // on several lines, with nothing else.
    std::vector<std::string> words = Words(text.substr(0, text.find('\n')));
    if (words.size() < roles.size()) words = Words(text);
    if (words.size() != roles.size()) {
      return absl::InvalidArgumentError(absl::StrCat("the black box gave ", words.size(),
                                                     " outputs, and the job lists ", roles.size()));
    }
    for (size_t i = 0; i < roles.size(); ++i) {
      const absl::StatusOr<double> number = PrintedNumber(words[i]);
      if (roles[i] == Role::kExtra && !table::ParseNumber(words[i]).ok()) continue;
      NATGRAD_ASSIGN_OR_RETURN((*result.mutable_metrics())[names[i]], number);
      if (roles[i] == Role::kConstraint) result.add_constraints(FiniteConstraint(*number));
    }
    return absl::OkStatus();
  }

  std::vector<std::string> parameters;
  Values inactive;
  // The role of each output, and the metric that takes it.
  std::vector<Role> roles;
  std::vector<std::string> names;
  OutputFile file;
};

std::vector<Role> ReadRoles(const Entry& outputs) {
  const std::map<std::string, Role> types = {
      {"OBJ", Role::kObjective},      {"PB", Role::kConstraint},  {"CSTR", Role::kConstraint},
      {"EB", Role::kConstraint},      {"PEB", Role::kConstraint}, {"F", Role::kConstraint},
      {"NOTHING", Role::kExtra},      {"EXTRA_O", Role::kExtra},  {"-", Role::kExtra},
      {"CNT_EVAL", Role::kExtra},     {"STAT_AVG", Role::kExtra}, {"STAT_SUM", Role::kExtra},
      {"BBO_UNDEFINED", Role::kExtra}};
  std::vector<std::string> known;
  known.reserve(types.size());
  for (const auto& [type, role] : types) known.push_back(type);
  std::vector<Role> roles;
  for (const std::string& type : Words(absl::AsciiStrToUpper(outputs.Text()))) {
    if (types.contains(type)) {
      roles.push_back(types.at(type));
    } else {
      outputs.Fail(absl::StrCat("\"", type, "\" is unknown; ", Suggest(type, known)));
    }
  }
  return roles;
}

// The metrics that take the OBJ outputs, of which there are `count`. Empty: each is named by its
// position, which lets a formula or the goal choose among several.
std::vector<std::string> NameObjectiveOutputs(const Entry& outputs, const v1::Spec& spec,
                                              const std::vector<std::string>& objectives,
                                              int64_t count) {
  if (count == 1 && spec.objectives_size() == 1) {
    const std::string& goal = spec.objectives(0).metric();
    return {spec.derived().contains(goal) ? kDefaultMetric : goal};
  }
  if (count == 0) {
    outputs.Fail("must have an OBJ");
  } else if (objectives.empty()) {
    return count == 1 ? std::vector<std::string>{kDefaultMetric} : objectives;
  } else if (count != std::ssize(objectives)) {
    outputs.Fail(absl::StrCat("must have exactly one OBJ for each objective (",
                              absl::StrJoin(objectives, ", "), "), but has ", count));
  }
  return objectives;
}

std::vector<std::string> NameOutputs(const std::vector<Role>& roles,
                                     const std::vector<std::string>& of_objectives) {
  std::vector<std::string> names(roles.size());
  size_t next = 0;
  for (size_t i = 0; i < roles.size(); ++i) {
    const bool is_named = roles[i] == Role::kObjective && next < of_objectives.size();
    names[i] = is_named ? of_objectives[next++] : absl::StrCat("output_", i + 1);
  }
  return names;
}

// Whether a metric is named after an output's position, as output_2 is.
bool NamesPosition(const std::string& metric) {
  static const RE2 position(R"(output_\d+)");
  return RE2::FullMatch(metric, position);
}

}  // namespace

std::shared_ptr<const Driver> ReadNomad(const Entry& section, const v1::Spec& spec,
                                        std::vector<std::string> objectives) {
  section.Allow({"outputs", "redirection", "inactive"});
  auto nomad = std::make_shared<Nomad>();
  nomad->inactive = ReadInactiveValues(section["inactive"], spec);
  std::erase_if(objectives, NamesPosition);
  const Entry outputs = section["outputs"];
  nomad->roles = outputs ? ReadRoles(outputs)
                         : std::vector(std::max<size_t>(objectives.size(), 1), Role::kObjective);
  const int64_t count = std::ranges::count(nomad->roles, Role::kObjective);
  nomad->names = NameOutputs(nomad->roles, NameObjectiveOutputs(outputs, spec, objectives, count));
  if (section["redirection"] && !section["redirection"].Boolean()) {
    nomad->file = absl::StrCat(kPointFile, ".output");
  }
  for (const v1::Parameter& parameter : spec.parameters()) {
    nomad->parameters.push_back(parameter.name());
  }
  return nomad;
}

}  // namespace natgrad::worker
