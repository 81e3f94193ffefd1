#include "client/worker/drivers/dakota_parameters.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cpp/text.h"
#include "client/cpp/trial.h"
#include "client/worker/result/gradient.h"
#include "proto/layout/value_layout.h"

namespace natgrad::worker {
namespace {

// The bits of Dakota's active set vector, which says what is asked of each response.
constexpr int kValueBit = 1;
constexpr int kGradientBit = 2;

// Dakota's kinds of variable, in the order in which a parameters file lists them.
enum class Domain : uint8_t { kContinuous, kIntegerRange, kIntegerSet, kStringSet, kRealSet };

// One line of a parameters file.
struct Line {
  std::string value;
  std::string tag;
  Domain domain = Domain::kContinuous;
};

Domain DomainOf(const v1::Parameter& parameter) {
  if (IsContinuous(parameter)) return Domain::kContinuous;
  if (parameter.has_integer() || parameter.has_bits()) return Domain::kIntegerRange;
  if (parameter.has_real()) return Domain::kRealSet;
  const auto& options =
      parameter.has_choice() ? parameter.choice().options() : parameter.ordinal().options();
  const auto is_number = [](const v1::Value& value) {
    return value.has_integer() || value.has_real();
  };
  if (std::ranges::all_of(options, &v1::Value::has_integer)) return Domain::kIntegerSet;
  return std::ranges::all_of(options, is_number) ? Domain::kRealSet : Domain::kStringSet;
}

std::vector<Line> Variables(const v1::Spec& spec, const v1::Trial& trial) {
  std::vector<Line> lines;
  for (const v1::Parameter& parameter : spec.parameters()) {
    const Domain domain = DomainOf(parameter);
    const bool real = domain == Domain::kContinuous || domain == Domain::kRealSet;
    // One digit more than Dakota writes, so that the number reads back exactly.
    const auto text = [&](double number) {
      return real ? absl::StrFormat("%.16e", number) : absl::StrCat(number);
    };
    const v1::Value& value = trial.params().at(parameter.name());
    if (!client::IsArray(value)) {
      lines.push_back({real && value.has_real() ? text(value.real()) : client::PlainText(value),
                       parameter.name(), domain});
    }
    int index = 0;
    for (const double element : client::Elements(value)) {
      lines.push_back({text(element), absl::StrCat(parameter.name(), "_", ++index), domain});
    }
  }
  std::ranges::stable_sort(lines, {}, &Line::domain);
  return lines;
}

// Drivers match these columns with patterns, so the widths must be exactly Dakota's.
std::string Format(const Line& line, bool aprepro) {
  if (!aprepro) return absl::StrFormat("%43s %s\n", line.value, line.tag);
  const bool quoted = line.domain == Domain::kStringSet;
  return absl::StrFormat("%20s{ %-15s = %22s }\n", "", line.tag,
                         quoted ? absl::StrCat("\"", line.value, "\"") : line.value);
}

}  // namespace

std::string DakotaParameters(const v1::Spec& spec, const v1::Trial& trial,
                             const DakotaRequest& request, const std::string& program) {
  const std::vector<Line> variables = Variables(spec, trial);
  std::vector<Line> functions;
  functions.reserve(request.responses.size());
  for (size_t i = 0; i < request.responses.size(); ++i) {
    functions.push_back({absl::StrCat(kValueBit | (request.gradient_of == i ? kGradientBit : 0)),
                         absl::StrCat("ASV_", i + 1, ":", request.responses[i])});
  }
  std::vector<Line> derivatives;
  for (size_t i = 0; i < variables.size() && variables[i].domain == Domain::kContinuous; ++i) {
    derivatives.push_back(
        {absl::StrCat(i + 1), absl::StrCat("DVV_", i + 1, ":", variables[i].tag)});
  }
  const std::string driver = std::filesystem::path(program).filename();
  std::vector<Line> components;
  components.reserve(request.components.size());
  for (size_t i = 0; i < request.components.size(); ++i) {
    components.push_back(
        {request.components[i], absl::StrCat("AC_", i + 1, ":", driver), Domain::kStringSet});
  }

  std::string text;
  const auto add = [&](int64_t number, const char* standard, const char* aprepro,
                       const std::vector<Line>& lines) {
    text += Format({absl::StrCat(number), request.aprepro ? aprepro : standard}, request.aprepro);
    for (const Line& line : lines) text += Format(line, request.aprepro);
  };
  add(std::ssize(variables), "variables", "DAKOTA_VARS", variables);
  add(std::ssize(functions), "functions", "DAKOTA_FNS", functions);
  add(std::ssize(derivatives), "derivative_variables", "DAKOTA_DER_VARS", derivatives);
  add(std::ssize(components), "analysis_components", "DAKOTA_AN_COMPS", components);
  add(trial.id(), "eval_id", "DAKOTA_EVAL_ID", {});
  add(0, "metadata", "DAKOTA_METADATA", {});
  return text;
}

}  // namespace natgrad::worker
