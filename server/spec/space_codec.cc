#include "server/spec/space_codec.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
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
  parameters.push_back({declared.name(), std::move(kind), *std::move(initial)});
  values.push_back(std::move(codec));
  return absl::OkStatus();
}

std::string EntryField(const char* map, const std::string& name) {
  return absl::StrCat(map, "[\"", name, "\"]");
}

std::string ParamField(const std::string& name) { return EntryField("params", name); }

absl::Status CheckNamesAreKnown(const char* map, const Params& entries, const Space& space) {
  absl::flat_hash_set<absl::string_view> known;
  for (const Parameter& parameter : space.parameters()) known.insert(parameter.name);
  for (const auto& entry : entries) {
    if (known.contains(entry.first)) continue;
    NATGRAD_RETURN_IF_ERROR(CheckLabel(map, entry.first));
    return FieldError(EntryField(map, entry.first), "is not a parameter of this session");
  }
  return absl::OkStatus();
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
  if (!(declared.has_vector() || declared.has_real()) || !IsContinuous(declared)) {
    return FieldError("precision", "is only for a vector or a continuous real");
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
  NATGRAD_ASSIGN_OR_RETURN(Space space, Space::Create(std::move(parameters)));
  SpaceCodec codec(std::move(space), std::move(values));
  for (int i = 0; i < declared.size(); ++i) {
    NATGRAD_RETURN_IF_ERROR(
        WithinParameter(i, declared[i], AddGrids(declared[i], codec.space_, i, codec.grids_)));
  }
  return codec;
}

void SpaceCodec::Encode(const Point& point, Params& params) const {
  for (size_t i = 0; i < values_.size(); ++i) {
    params[space_.parameters()[i].name] =
        values_[i].Encode(std::span(point).subspan(space_.offset(i), space_.width(i)));
  }
}

absl::StatusOr<Point> SpaceCodec::Admit(const Params& params) const {
  if (params.size() > values_.size()) {
    NATGRAD_RETURN_IF_ERROR(CheckNamesAreKnown("params", params, space_));
  }
  return Read(params, /*admit=*/true);
}

absl::StatusOr<std::vector<double>> SpaceCodec::AdmitValue(size_t parameter,
                                                           const v1::Value& value) const {
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<double> numbers, values_[parameter].Decode(value));
  return space_.Admit(parameter, numbers);
}

absl::StatusOr<Point> SpaceCodec::Decode(const Params& params) const {
  return Read(params, /*admit=*/false);
}

absl::StatusOr<Params> SpaceCodec::AdmitGradient(const Params& told) const {
  NATGRAD_RETURN_IF_ERROR(CheckNamesAreKnown("gradient", told, space_));
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<double> numbers, DecodeGradient(told));
  Params gradient;
  for (size_t i = 0; i < values_.size(); ++i) {
    const std::string& name = space_.parameters()[i].name;
    if (!told.contains(name)) continue;
    gradient[name] =
        values_[i].Encode(std::span(numbers).subspan(space_.offset(i), space_.width(i)));
  }
  return gradient;
}

absl::StatusOr<std::vector<double>> SpaceCodec::DecodeGradient(const Params& gradient) const {
  if (gradient.empty()) return std::vector<double>();
  std::vector<double> numbers(space_.size());
  for (size_t i = 0; i < values_.size(); ++i) {
    const std::string& name = space_.parameters()[i].name;
    const auto found = gradient.find(name);
    if (found == gradient.end()) {
      if (!HasContinuousVariable(space_, i)) continue;
      return FieldError(EntryField("gradient", name),
                        "is required, as a gradient covers every continuous parameter");
    }
    const auto derivatives = values_[i].DecodeDerivatives(found->second, space_.width(i));
    if (!derivatives.ok()) return Within(EntryField("gradient", name), derivatives.status());
    std::ranges::copy(*derivatives, numbers.begin() + space_.offset(i));
  }
  return numbers;
}

absl::StatusOr<Point> SpaceCodec::Read(const Params& params, bool admit) const {
  Point point;
  point.reserve(space_.size());
  for (size_t i = 0; i < values_.size(); ++i) {
    const std::string& name = space_.parameters()[i].name;
    const auto found = params.find(name);
    if (found == params.end()) return FieldError(ParamField(name), "is required");
    absl::StatusOr<std::vector<double>> numbers =
        admit ? AdmitValue(i, found->second) : values_[i].Decode(found->second);
    if (!numbers.ok()) return Within(ParamField(name), numbers.status());
    point.insert(point.end(), numbers->begin(), numbers->end());
  }
  return point;
}

}  // namespace natgrad::server
