#include "core/space/space.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/manifold/factory.h"
#include "core/space/curved_values.h"
#include "core/space/formulas/conditions.h"
#include "core/space/formulas/derived_values.h"
#include "core/space/formulas/parameter_names.h"
#include "core/space/formulas/rules.h"
#include "core/space/mixture.h"
#include "core/space/parameter_variables.h"

namespace natgrad {
namespace {

absl::Status CheckName(const std::string& name, absl::flat_hash_set<std::string>& taken) {
  NATGRAD_RETURN_IF_ERROR(Within("name", CheckNameText(name)));
  if (!taken.insert(name).second) {
    return FieldError("name", absl::StrCat("\"", name, "\" names two parameters"));
  }
  return absl::OkStatus();
}

absl::Status TooMany(size_t count, const char* things, int limit) {
  return FieldError("parameters",
                    absl::StrCat("at least ", count, " ", things, "; the limit is ", limit));
}

}  // namespace

struct Space::Layout {
  std::vector<Parameter> parameters;
  std::vector<int> offsets = {0};  // Where each parameter begins, and then the point's length.
  std::vector<Variable> variables;
  std::vector<int> free_variables;
  std::vector<int> flat_variables;
  std::vector<PlacedManifold> manifolds;
  int curved_dimension = 0;
  size_t frame_numbers = 0;

  absl::Status Append(const Parameter& parameter, const std::vector<Variable>& added) {
    const int start = offsets.back();
    const size_t end = start + added.size();
    if (end > kMaxVariables) return TooMany(end, "variables", kMaxVariables);
    variables.insert(variables.end(), added.begin(), added.end());
    offsets.push_back(static_cast<int>(end));
    const Curved* curved = std::get_if<Curved>(&parameter.kind);
    for (int i = start; i < offsets.back(); ++i) {
      if (variables[i].fixed()) continue;
      free_variables.push_back(i);
      if (curved == nullptr) flat_variables.push_back(i);
    }
    if (curved == nullptr) return absl::OkStatus();
    manifolds.push_back({.manifold = *MakeManifold(*curved), .offset = start});
    const int dimension = manifolds.back().manifold->dimension();
    curved_dimension += dimension;
    frame_numbers += added.size() * dimension;
    if (frame_numbers <= kMaxFrameNumbers) return absl::OkStatus();
    return TooMany(frame_numbers,
                   "numbers in tangent frames (each manifold's numbers times its dimension)",
                   kMaxFrameNumbers);
  }
};

// The space that `rules` holds is the box, whose formulas are null, so that the shared pointers
// form no cycle.
struct Space::Formulas {
  static const Formulas& Of(const Space& space) {
    static const Formulas& none = *new Formulas();
    return space.formulas_ != nullptr ? *space.formulas_ : none;
  }

  DerivedValues derived;
  Conditions conditions;
  Rules rules;
};

Space::Space() : layout_(std::make_shared<const Layout>()) {}

absl::StatusOr<Space> Space::Create(std::vector<Parameter> parameters,
                                    const SpaceFormulas& formulas) {
  if (parameters.empty()) return FieldError("parameters", "a space needs at least one parameter");
  if (parameters.size() > kMaxParameters) {
    return TooMany(parameters.size(), "parameters", kMaxParameters);
  }
  Layout layout{.parameters = std::move(parameters)};
  absl::flat_hash_set<std::string> names;
  for (const Parameter& parameter : layout.parameters) {
    const std::string field = absl::StrCat("parameters[", names.size(), "]");
    if (const absl::Status name = CheckName(parameter.name, names); !name.ok()) {
      return Within(field, name);
    }
    const absl::StatusOr<std::vector<Variable>> variables = VariablesOf(parameter);
    if (!variables.ok()) return Within(field, NameInCause(parameter.name, variables.status()));
    NATGRAD_RETURN_IF_ERROR(layout.Append(parameter, *variables));
  }
  Space space;
  space.layout_ = std::make_shared<const Layout>(std::move(layout));

  const ParameterNames parameter_names(space);
  Formulas parsed;
  NATGRAD_ASSIGN_OR_RETURN(parsed.derived,
                           DerivedValues::Create(parameter_names, formulas.derived));
  const NameLookup lookup = parameter_names.WithoutMetrics(parsed.derived);
  NATGRAD_ASSIGN_OR_RETURN(parsed.conditions, Conditions::Create(space, lookup));
  NATGRAD_ASSIGN_OR_RETURN(parsed.rules,
                           Rules::Create(space, parsed.conditions, formulas.rules, lookup));
  space.formulas_ = std::make_shared<const Formulas>(std::move(parsed));
  return space;
}

const Conditions& Space::conditions() const { return Formulas::Of(*this).conditions; }
const Rules& Space::rules() const { return Formulas::Of(*this).rules; }
const DerivedValues& Space::derived() const { return Formulas::Of(*this).derived; }

const std::vector<Parameter>& Space::parameters() const { return layout_->parameters; }
const std::vector<Variable>& Space::variables() const { return layout_->variables; }
const std::vector<int>& Space::free_variables() const { return layout_->free_variables; }
const std::vector<int>& Space::flat_variables() const { return layout_->flat_variables; }
const std::vector<PlacedManifold>& Space::manifolds() const { return layout_->manifolds; }

int Space::dimension() const {
  return static_cast<int>(flat_variables().size()) + layout_->curved_dimension;
}

int Space::size() const { return layout_->offsets.back(); }
int Space::offset(int parameter) const { return layout_->offsets[parameter]; }
int Space::width(int parameter) const { return offset(parameter + 1) - offset(parameter); }

int Space::ParameterOf(int variable) const {
  const std::vector<int>& offsets = layout_->offsets;
  return static_cast<int>(std::ranges::upper_bound(offsets, variable) - offsets.begin()) - 1;
}

std::string Space::VariableName(int variable) const {
  const int owner = ParameterOf(variable);
  const Parameter& parameter = parameters()[owner];
  if (!HasElements(parameter)) return parameter.name;
  const int element = variable - offset(owner);
  const Curved* curved = std::get_if<Curved>(&parameter.kind);
  if (const int columns = curved != nullptr ? DescribeValues(*curved).columns : 0; columns > 0) {
    return absl::StrCat(parameter.name, "[", element / columns, ",", element % columns, "]");
  }
  return absl::StrCat(parameter.name, "[", element, "]");
}

absl::StatusOr<std::vector<double>> Space::Admit(int parameter,
                                                 std::span<const double> values) const {
  if (std::ssize(values) != width(parameter)) {
    return absl::InvalidArgumentError(
        absl::StrCat("has ", values.size(), " numbers, but needs ", width(parameter)));
  }
  if (std::holds_alternative<Mixture>(parameters()[parameter].kind)) {
    return AdmitShares(std::span(variables()).subspan(offset(parameter), width(parameter)), values);
  }
  std::vector<double> admitted;
  for (int i = 0; i < width(parameter); ++i) {
    const absl::StatusOr<double> value = variable(offset(parameter) + i).Admit(values[i]);
    if (!value.ok()) {
      if (!HasElements(parameters()[parameter])) return value.status();
      return absl::InvalidArgumentError(
          absl::StrCat("element ", i, ": ", value.status().message()));
    }
    admitted.push_back(*value);
  }
  if (const Curved* curved = std::get_if<Curved>(&parameters()[parameter].kind)) {
    return AdmitCurved(*curved, values);
  }
  return admitted;
}

bool Space::discrete() const { return std::ranges::all_of(variables(), &Variable::discrete); }

std::optional<int64_t> Space::PointCount() const {
  int64_t count = 1;
  for (const Variable& each : variables()) {
    if (!each.discrete() || __builtin_mul_overflow(count, each.levels(), &count)) return {};
  }
  return count;
}

Point Space::SampleUniformly(Random& random) const {
  Point point;
  point.reserve(size());
  const auto sample_flat_until = [&](int end) {
    for (int i = static_cast<int>(point.size()); i < end; ++i)
      point.push_back(variable(i).Sample(random));
  };
  for (const PlacedManifold& placed : manifolds()) {
    sample_flat_until(placed.offset);
    const Ambient sample = placed.manifold->SampleAround(FirstGuessOrOrigin(*this, placed), random);
    point.insert(point.end(), sample.data(), sample.data() + sample.size());
  }
  sample_flat_until(size());
  return point;
}

Point Space::Sample(Random& random) const {
  Point point = SampleUniformly(random);
  // The variables share one reach, or few points would be close to the guess in all of them.
  std::optional<double> reach;
  for (const int i : flat_variables()) {
    if (!variable(i).has_loose_bounds()) continue;
    if (!reach) reach = std::max(random.Uniform(-1, 1), 0.0);
    point[i] = variable(i).SampleAroundGuess(*reach, random);
  }
  return point;
}

bool Space::has_initial() const {
  return std::ranges::any_of(parameters(), [](const auto& each) { return !each.initial.empty(); });
}

Point Space::InitialOrSample(Random& random) const {
  Point point = Sample(random);
  for (int i = 0; i < size(); ++i) point[i] = variable(i).initial().value_or(point[i]);
  return point;
}

bool Space::Contains(std::span<const double> point) const {
  const auto allowed = [](double value, const Variable& each) {
    return std::isfinite(value) && each.Nearest(value) == value;
  };
  const auto on_manifold = [&](const PlacedManifold& placed) {
    return placed.manifold->Contains(Ambient::Map(&point[placed.offset], placed.manifold->size()));
  };
  return std::ranges::equal(point, variables(), allowed) &&
         std::ranges::all_of(manifolds(), on_manifold);
}

}  // namespace natgrad
