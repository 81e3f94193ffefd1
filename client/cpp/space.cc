#include "client/cpp/space.h"

namespace natgrad::client {
namespace {

v1::Parameter Named(const std::string& name) {
  v1::Parameter parameter;
  parameter.set_name(name);
  return parameter;
}

v1::Objective MakeObjective(const std::string& metric, v1::Direction direction,
                            std::optional<double> threshold) {
  v1::Objective objective;
  objective.set_metric(metric);
  objective.set_direction(direction);
  if (threshold) objective.set_threshold(*threshold);
  return objective;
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

v1::Parameter Mixture(const std::string& name, int size, const std::vector<double>& lower,
                      const std::vector<double>& upper) {
  v1::Parameter parameter = Named(name);
  v1::Mixture& mixture = *parameter.mutable_mixture();
  mixture.set_size(size);
  mixture.mutable_lower()->Add(lower.begin(), lower.end());
  mixture.mutable_upper()->Add(upper.begin(), upper.end());
  return parameter;
}

v1::Parameter When(const std::string& condition, v1::Parameter parameter) {
  parameter.set_when(condition);
  return parameter;
}

v1::Parameter internal::Sized(const std::string& name, v1::Parameter::KindCase kind,
                              const std::vector<int>& sizes) {
  v1::Parameter parameter = Named(name);
  google::protobuf::Message& message = *v1::Parameter::GetReflection()->MutableMessage(
      &parameter, v1::Parameter::descriptor()->FindFieldByNumber(kind));
  for (int i = 0; i < std::ssize(sizes); ++i) {
    message.GetReflection()->SetInt32(&message, message.GetDescriptor()->field(i), sizes[i]);
  }
  return parameter;
}

v1::Spec MakeSpec(const std::vector<v1::Parameter>& parameters, const Formulas& formulas) {
  v1::Spec spec;
  spec.mutable_parameters()->Add(parameters.begin(), parameters.end());
  for (const std::string& rule : formulas.rules) spec.add_rules(rule);
  spec.mutable_derived()->insert(formulas.derived.begin(), formulas.derived.end());
  return spec;
}

v1::Objective Minimize(const std::string& metric, std::optional<double> threshold) {
  return MakeObjective(metric, v1::DIRECTION_MINIMIZE, threshold);
}

v1::Objective Maximize(const std::string& metric, std::optional<double> threshold) {
  return MakeObjective(metric, v1::DIRECTION_MAXIMIZE, threshold);
}

v1::Spec WithObjectives(v1::Spec spec, const std::vector<v1::Objective>& objectives) {
  spec.mutable_objectives()->Assign(objectives.begin(), objectives.end());
  return spec;
}

v1::Spec WithEarlyStopping(v1::Spec spec) {
  spec.set_stop_early(true);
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
