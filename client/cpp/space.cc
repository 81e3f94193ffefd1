#include "client/cpp/space.h"

namespace natgrad::client {
namespace {

v1::Parameter Named(const std::string& name) {
  v1::Parameter parameter;
  parameter.set_name(name);
  return parameter;
}

template <typename Kind>
void SetShape(Kind& kind, int rows, int columns) {
  kind.set_rows(rows);
  kind.set_columns(columns);
}

}  // namespace

v1::Parameter Real(const std::string& name, double lower, double upper) {
  v1::Parameter parameter = Named(name);
  parameter.mutable_real()->set_lower(lower);
  parameter.mutable_real()->set_upper(upper);
  return parameter;
}

v1::Parameter LogReal(const std::string& name, double lower, double upper) {
  v1::Parameter parameter = Real(name, lower, upper);
  parameter.mutable_real()->set_log(true);
  return parameter;
}

v1::Parameter Series(const std::string& name, double lower, double upper, v1::Series series) {
  v1::Parameter parameter = LogReal(name, lower, upper);
  parameter.mutable_real()->set_series(series);
  return parameter;
}

v1::Parameter Integer(const std::string& name, double lower, double upper) {
  v1::Parameter parameter = Named(name);
  parameter.mutable_integer()->set_lower(lower);
  parameter.mutable_integer()->set_upper(upper);
  return parameter;
}

v1::Parameter Choice(const std::string& name, const std::vector<Option>& options) {
  v1::Parameter parameter = Named(name);
  v1::Choice& choice = *parameter.mutable_choice();
  for (const Option& option : options) *choice.add_options() = MakeValue(option);
  return parameter;
}

v1::Parameter Ordinal(const std::string& name, const std::vector<Option>& options) {
  v1::Parameter parameter = Named(name);
  v1::Ordinal& ordinal = *parameter.mutable_ordinal();
  for (const Option& option : options) *ordinal.add_options() = MakeValue(option);
  return parameter;
}

v1::Parameter Vector(const std::string& name, int size, double lower, double upper) {
  v1::Parameter parameter = Named(name);
  parameter.mutable_vector()->set_size(size);
  parameter.mutable_vector()->add_lower(lower);
  parameter.mutable_vector()->add_upper(upper);
  return parameter;
}

v1::Parameter Spins(const std::string& name, int size) {
  v1::Parameter parameter = Named(name);
  parameter.mutable_spins()->set_size(size);
  return parameter;
}

v1::Parameter Bits(const std::string& name, int size) {
  v1::Parameter parameter = Named(name);
  parameter.mutable_bits()->set_size(size);
  return parameter;
}

v1::Parameter Sphere(const std::string& name, int size) {
  v1::Parameter parameter = Named(name);
  parameter.mutable_sphere()->set_size(size);
  return parameter;
}

v1::Parameter Torus(const std::string& name, int size) {
  v1::Parameter parameter = Named(name);
  parameter.mutable_torus()->set_size(size);
  return parameter;
}

v1::Parameter Rotation(const std::string& name, int size) {
  v1::Parameter parameter = Named(name);
  parameter.mutable_rotation()->set_size(size);
  return parameter;
}

v1::Parameter RigidMotion(const std::string& name, int size) {
  v1::Parameter parameter = Named(name);
  parameter.mutable_rigid_motion()->set_size(size);
  return parameter;
}

v1::Parameter Spd(const std::string& name, int size) {
  v1::Parameter parameter = Named(name);
  parameter.mutable_spd()->set_size(size);
  return parameter;
}

v1::Parameter FixedRank(const std::string& name, int rows, int columns, int rank) {
  v1::Parameter parameter = Named(name);
  SetShape(*parameter.mutable_fixed_rank(), rows, columns);
  parameter.mutable_fixed_rank()->set_rank(rank);
  return parameter;
}

v1::Parameter Stiefel(const std::string& name, int rows, int columns) {
  v1::Parameter parameter = Named(name);
  SetShape(*parameter.mutable_stiefel(), rows, columns);
  return parameter;
}

v1::Parameter Grassmann(const std::string& name, int rows, int columns) {
  v1::Parameter parameter = Named(name);
  SetShape(*parameter.mutable_grassmann(), rows, columns);
  return parameter;
}

v1::Spec MakeSpec(const std::vector<v1::Parameter>& parameters) {
  v1::Spec spec;
  spec.mutable_parameters()->Add(parameters.begin(), parameters.end());
  return spec;
}

v1::Value MakeValue(const Option& option) {
  v1::Value value;
  if (const auto* boolean = std::get_if<bool>(&option)) value.set_boolean(*boolean);
  if (const auto* integer = std::get_if<int64_t>(&option)) value.set_integer(*integer);
  if (const auto* real = std::get_if<double>(&option)) value.set_real(*real);
  if (const auto* text = std::get_if<std::string>(&option)) value.set_text(*text);
  return value;
}

v1::Value MakeArray(std::span<const double> numbers, int columns) {
  v1::Value value;
  v1::Array& array = *value.mutable_array();
  array.mutable_values()->Add(numbers.begin(), numbers.end());
  if (columns > 0) {
    array.add_shape(array.values_size() / columns);
    array.add_shape(columns);
  }
  return value;
}

}  // namespace natgrad::client
