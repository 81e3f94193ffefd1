#include "server/spec/space_codec.h"

#include <algorithm>
#include <numeric>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/allowed/typed_points.h"
#include "core/space/formulas/conditions.h"
#include "core/space/formulas/rules.h"
#include "server/spec/kinds.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

absl::Status AddParameter(const v1::Parameter& declared, std::vector<Parameter>& parameters,
                          std::vector<ValueCodec>& values) {
  NATGRAD_ASSIGN_OR_RETURN(ParameterKind kind, ToCoreKind(declared));
  NATGRAD_ASSIGN_OR_RETURN(ValueCodec codec, ValueCodec::Create(declared));
  absl::StatusOr<std::vector<double>> initial = std::vector<double>();
  if (declared.has_initial()) initial = codec.Decode(declared.initial());
  if (!initial.ok()) return Within("initial", initial.status());
  parameters.push_back({declared.name(), std::move(kind), *std::move(initial), declared.when()});
  values.push_back(std::move(codec));
  return absl::OkStatus();
}

std::string EntryField(const char* map, const std::string& name) {
  return absl::StrCat(map, "[\"", name, "\"]");
}

constexpr char kUnknownParameter[] = "is not a parameter of this session";

// Returns the first name, in the order of the alphabet, that is no parameter's.
std::optional<std::string> FindUnknownName(const Params& entries, const Space& space) {
  absl::flat_hash_set<absl::string_view> known;
  for (const Parameter& parameter : space.parameters()) known.insert(parameter.name);
  std::optional<std::string> first;
  for (const auto& [name, value] : entries) {
    if (!known.contains(name) && (!first || name < *first)) first = name;
  }
  return first;
}

absl::Status EntryError(const char* map, const std::string& name, const std::string& cause) {
  NATGRAD_RETURN_IF_ERROR(CheckLabel(map, name));
  return FieldError(EntryField(map, name), cause);
}

absl::Status ErrorOf(const SpaceCodec::Misfit& misfit) {
  if (!misfit.is_rule) return EntryError("params", misfit.name, misfit.cause);
  return FieldError("params", misfit.cause);
}

bool DecidesActivity(const Space& space, int parameter) {
  const std::vector<int>& deciding = space.conditions().deciding_variables();
  const auto first = std::ranges::lower_bound(deciding, space.offset(parameter));
  return first != deciding.end() && *first < space.offset(parameter) + space.width(parameter);
}

bool HasContinuousVariable(const Space& space, int parameter) {
  return !std::ranges::all_of(
      std::span(space.variables()).subspan(space.offset(parameter), space.width(parameter)),
      &Variable::discrete);
}

// Adds the rounding grids of the `index`-th parameter of `space`. Errors name fields within that
// parameter.
absl::Status AddGrids(const v1::Parameter& declared, const Space& space, int index,
                      RoundingGrids& grids) {
  const int count = declared.precision_size();
  if (count == 0) return absl::OkStatus();
  if (!(declared.has_vector() || declared.has_mixture() || declared.has_real()) ||
      !IsContinuous(declared)) {
    return FieldError("precision", "is only for a vector, a mixture or a continuous real");
  }
  const int width = space.width(index);
  if (count != 1 && count != width) {
    return FieldError("precision", absl::StrCat("has ", count, " entries, but needs ", width));
  }
  for (int element = 0; element < width; ++element) {
    const v1::Precision& given = declared.precision(count == 1 ? 0 : element);
    RoundingGrid::Precision precision;
    if (given.has_decimals()) precision.decimals = given.decimals();
    if (given.has_digits()) precision.digits = given.digits();
    const int position = space.offset(index) + element;
    const auto grid = RoundingGrid::Create(precision, space.variable(position));
    if (!grid.ok()) {
      return Within(count == 1 ? "precision" : absl::StrCat("precision[", element, "]"),
                    grid.status());
    }
    grids.emplace(position, *grid);
  }
  return absl::OkStatus();
}

// Explains why the variable at `position` is off its grid, by the numbers that were given for its
// parameter. If those are all writable, they are a mixture's shares that normalizing has moved.
std::string ExplainUnwritable(const Space& space, const RoundingGrids& grids, int position,
                              const std::vector<double>& typed) {
  const int first = space.offset(space.ParameterOf(position));
  for (int i = 0; i < std::ssize(typed); ++i) {
    const double nearest = grids.at(first + i).Nearest(typed[i]);
    if (nearest == typed[i]) continue;
    return absl::StrCat(NumberText(typed[i]), " has more digits than the precision of ",
                        space.VariableName(first + i), " allows; the nearest writable value is ",
                        NumberText(nearest));
  }
  return absl::StrFormat("shares with a precision must sum to exactly 1, but these sum to %.10g",
                         std::accumulate(typed.begin(), typed.end(), 0.0));
}

std::string ExplainRequired(const Parameter& parameter) {
  if (parameter.when.empty()) return "is required";
  return absl::StrCat("is required, as its condition \"", parameter.when, "\" holds");
}

// Adds the position and the name of a parameter to an error about one of its fields.
absl::Status WithinParameter(int index, const v1::Parameter& parameter,
                             const absl::Status& status) {
  const auto violation = ViolationOf(status);
  if (!violation) return status;
  return FieldError(absl::StrCat("parameters[", index, "].", violation->field),
                    absl::StrCat(violation->cause, " (parameter \"", parameter.name(), "\")"),
                    status.code());
}

}  // namespace

absl::StatusOr<SpaceCodec> SpaceCodec::Create(const v1::Spec& spec) {
  const auto& declared = spec.parameters();
  NATGRAD_RETURN_IF_ERROR(CheckSize("parameters", declared.size(), kMaxParameters, "parameters"));
  std::vector<Parameter> parameters;
  std::vector<ValueCodec> values;
  for (int i = 0; i < declared.size(); ++i) {
    NATGRAD_RETURN_IF_ERROR(
        CheckName(absl::StrCat("parameters[", i, "].name"), declared[i].name()));
    NATGRAD_RETURN_IF_ERROR(
        WithinParameter(i, declared[i], AddParameter(declared[i], parameters, values)));
  }
  SpaceFormulas formulas{.rules = {spec.rules().begin(), spec.rules().end()}};
  formulas.derived.insert(spec.derived().begin(), spec.derived().end());
  for (const auto& [name, text] : formulas.derived) {
    if (const auto violation = ViolationOf(CheckName("derived", name))) {
      return FieldError("derived", "a name " + violation->cause);
    }
  }
  NATGRAD_ASSIGN_OR_RETURN(Space space, Space::Create(std::move(parameters), formulas));
  SpaceCodec codec(std::move(space), std::move(values));
  for (int i = 0; i < declared.size(); ++i) {
    NATGRAD_RETURN_IF_ERROR(
        WithinParameter(i, declared[i], AddGrids(declared[i], codec.space_, i, codec.grids_)));
  }
  return codec;
}

std::vector<bool> SpaceCodec::InactiveParameters(const Point& point) const {
  std::vector<bool> inactive(values_.size());
  if (space_.conditions().empty()) return inactive;
  const std::vector<bool> variables = space_.conditions().InactiveVariables(point);
  for (size_t i = 0; i < values_.size(); ++i) inactive[i] = variables[space_.offset(i)];
  return inactive;
}

void SpaceCodec::Encode(const Point& point, Params& params) const {
  EncodeAll(point, params);
  if (space_.conditions().empty()) return;
  const std::vector<bool> inactive = InactiveParameters(point);
  for (size_t i = 0; i < values_.size(); ++i) {
    if (inactive[i]) params.erase(space_.parameters()[i].name);
  }
}

void SpaceCodec::EncodeAll(const Point& point, Params& params) const {
  for (size_t i = 0; i < values_.size(); ++i) {
    params[space_.parameters()[i].name] =
        values_[i].Encode(std::span(point).subspan(space_.offset(i), space_.width(i)));
  }
}

absl::StatusOr<Point> SpaceCodec::Admit(const Params& params) const {
  Point point;
  if (const std::optional<Misfit> misfit = ReadAllowed(params, point)) return ErrorOf(*misfit);
  return point;
}

absl::StatusOr<Point> SpaceCodec::AdmitDesign(const Params& params) const {
  Point point;
  if (const std::optional<Misfit> misfit = ReadDesign(params, point)) return ErrorOf(*misfit);
  return point;
}

std::optional<SpaceCodec::Misfit> SpaceCodec::FindMisfit(const Params& params) const {
  Point point;
  return ReadDesign(params, point);
}

absl::StatusOr<Point> SpaceCodec::Decode(const Params& params) const {
  Point point;
  if (const auto misfit = ReadValues(params, /*admit=*/false, point)) return ErrorOf(*misfit);
  return point;
}

std::optional<SpaceCodec::Misfit> SpaceCodec::ReadAllowed(const Params& params,
                                                          Point& point) const {
  // Without conditions, an unknown name that takes a known one's place shows as a missing value.
  if (params.size() > values_.size() || !space_.conditions().empty()) {
    if (const std::optional<std::string> name = FindUnknownName(params, space_)) {
      return Misfit{.name = *name, .cause = kUnknownParameter};
    }
  }
  if (std::optional<Misfit> misfit = ReadValues(params, /*admit=*/true, point)) return misfit;
  const std::optional<int> broken = space_.rules().FirstBroken(point);
  if (!broken) return std::nullopt;
  return Misfit{true, space_.rules().texts()[*broken],
                "break the rule " + space_.rules().DescribeBroken(point)};
}

std::optional<SpaceCodec::Misfit> SpaceCodec::ReadDesign(const Params& params, Point& point) const {
  if (std::optional<Misfit> misfit = ReadAllowed(params, point)) return misfit;
  const std::vector<bool> inactive = space_.conditions().InactiveVariables(point);
  for (const auto& [position, grid] : grids_) {
    if (inactive[position] || grid.Nearest(point[position]) == point[position]) continue;
    const int parameter = space_.ParameterOf(position);
    const std::string& name = space_.parameters()[parameter].name;
    const std::vector<double> typed = *values_[parameter].Decode(params.at(name));
    return Misfit{.name = name, .cause = ExplainUnwritable(space_, grids_, position, typed)};
  }
  const std::optional<int> missed = MoveOntoEqualities(space_, grids_, point);
  if (!missed) return std::nullopt;
  const std::string& text = space_.rules().texts()[*missed];
  return Misfit{true, text,
                absl::StrCat("miss the rule \"", text,
                             "\" in their last digits, and cannot be moved onto it within their "
                             "precisions and the other rules")};
}

// A value that is missing or unfit leaves zeros in the point, and counts only if its parameter
// proves to be active. Those zeros may make other parameters seem active, so a parameter that
// conditions read is named first.
std::optional<SpaceCodec::Misfit> SpaceCodec::ReadValues(const Params& params, bool admit,
                                                         Point& point) const {
  point.assign(space_.size(), 0);
  std::vector<std::pair<int, std::string>> flaws;  // A parameter, and the cause if it has a value.
  for (int i = 0; i < std::ssize(values_); ++i) {
    const auto found = params.find(space_.parameters()[i].name);
    if (found == params.end()) {
      flaws.emplace_back(i, "");
      continue;
    }
    absl::StatusOr<std::vector<double>> numbers = values_[i].Decode(found->second);
    if (numbers.ok() && (admit || std::ssize(*numbers) != space_.width(i))) {
      numbers = space_.Admit(i, *numbers);
    }
    if (numbers.ok()) {
      std::ranges::copy(*numbers, point.begin() + space_.offset(i));
    } else {
      flaws.emplace_back(i, std::string(numbers.status().message()));
    }
  }
  space_.conditions().Canonicalize(point);
  if (flaws.empty()) return std::nullopt;

  const std::vector<bool> inactive = InactiveParameters(point);
  std::erase_if(flaws, [&](const auto& flaw) { return inactive[flaw.first]; });
  if (flaws.empty()) return std::nullopt;
  const auto deciding = std::ranges::find_if(
      flaws, [this](const auto& flaw) { return DecidesActivity(space_, flaw.first); });
  const auto& [parameter, cause] = deciding != flaws.end() ? *deciding : flaws.front();
  const Parameter& flawed = space_.parameters()[parameter];
  return Misfit{.name = flawed.name, .cause = cause.empty() ? ExplainRequired(flawed) : cause};
}

absl::StatusOr<Params> SpaceCodec::AdmitGradient(const Params& told, const Point& point) const {
  if (const std::optional<std::string> name = FindUnknownName(told, space_)) {
    return EntryError("gradient", *name, kUnknownParameter);
  }
  Params gradient;
  if (told.empty()) return gradient;
  const std::vector<bool> inactive = InactiveParameters(point);
  for (size_t i = 0; i < values_.size(); ++i) {
    if (inactive[i]) continue;
    const std::string& name = space_.parameters()[i].name;
    const auto found = told.find(name);
    if (found == told.end()) {
      if (!HasContinuousVariable(space_, i)) continue;
      return FieldError(EntryField("gradient", name),
                        "is required, as a gradient covers every continuous parameter");
    }
    const auto derivatives = values_[i].DecodeDerivatives(found->second, space_.width(i));
    if (!derivatives.ok()) return Within(EntryField("gradient", name), derivatives.status());
    gradient[name] = values_[i].Encode(*derivatives);
  }
  return gradient;
}

absl::StatusOr<std::vector<double>> SpaceCodec::DecodeGradient(const Params& gradient) const {
  if (gradient.empty()) return std::vector<double>();
  std::vector<double> numbers(space_.size());
  for (size_t i = 0; i < values_.size(); ++i) {
    const auto found = gradient.find(space_.parameters()[i].name);
    if (found == gradient.end()) continue;
    NATGRAD_ASSIGN_OR_RETURN(const std::vector<double> derivatives,
                             values_[i].DecodeDerivatives(found->second, space_.width(i)));
    std::ranges::copy(derivatives, numbers.begin() + space_.offset(i));
  }
  return numbers;
}

}  // namespace natgrad::server
