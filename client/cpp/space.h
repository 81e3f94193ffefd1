// Short ways to declare parameters. The server checks them. For anything else, such as a step or a
// first guess, set the fields of the message that comes back.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "natgrad/v1/session.pb.h"

namespace natgrad::client {

// One option of a choice or an ordinal.
using Option = std::variant<bool, int64_t, double, std::string>;

v1::Parameter Real(const std::string& name, double lower, double upper);
v1::Parameter LogReal(const std::string& name, double lower, double upper);
// A real that takes only standard component values, such as those of v1::SERIES_E24.
v1::Parameter Series(const std::string& name, double lower, double upper, v1::Series series);
v1::Parameter Integer(const std::string& name, double lower, double upper);
v1::Parameter Choice(const std::string& name, const std::vector<Option>& options);
v1::Parameter Ordinal(const std::string& name, const std::vector<Option>& options);
v1::Parameter Vector(const std::string& name, int size,
                     double lower = -std::numeric_limits<double>::infinity(),
                     double upper = std::numeric_limits<double>::infinity());
// Shares that sum to 1. Each list of bounds has one number for all shares, or one for each.
v1::Parameter Mixture(const std::string& name, int size, const std::vector<double>& lower = {},
                      const std::vector<double>& upper = {});

// Returns the parameter, made active only where a condition such as "solver == 'sor'" holds.
v1::Parameter When(const std::string& condition, v1::Parameter parameter);

namespace internal {
// Declares a parameter of that kind, and sets the first fields of the kind's message to `sizes`.
v1::Parameter Sized(const std::string& name, v1::Parameter::KindCase kind,
                    const std::vector<int>& sizes);
}  // namespace internal

inline v1::Parameter Spins(const std::string& name, int size) {
  return internal::Sized(name, v1::Parameter::kSpins, {size});
}
inline v1::Parameter Bits(const std::string& name, int size) {
  return internal::Sized(name, v1::Parameter::kBits, {size});
}
inline v1::Parameter Sphere(const std::string& name, int size) {
  return internal::Sized(name, v1::Parameter::kSphere, {size});
}
inline v1::Parameter Torus(const std::string& name, int size) {
  return internal::Sized(name, v1::Parameter::kTorus, {size});
}
inline v1::Parameter Rotation(const std::string& name, int size) {
  return internal::Sized(name, v1::Parameter::kRotation, {size});
}
inline v1::Parameter RigidMotion(const std::string& name, int size) {
  return internal::Sized(name, v1::Parameter::kRigidMotion, {size});
}
inline v1::Parameter Spd(const std::string& name, int size) {
  return internal::Sized(name, v1::Parameter::kSpd, {size});
}
inline v1::Parameter FixedRank(const std::string& name, int rows, int columns, int rank) {
  return internal::Sized(name, v1::Parameter::kFixedRank, {rows, columns, rank});
}
inline v1::Parameter Stiefel(const std::string& name, int rows, int columns) {
  return internal::Sized(name, v1::Parameter::kStiefel, {rows, columns});
}
inline v1::Parameter Grassmann(const std::string& name, int rows, int columns) {
  return internal::Sized(name, v1::Parameter::kGrassmann, {rows, columns});
}

// What is known about a problem before any evaluation.
struct Formulas {
  // Conditions that every trial meets, such as "a + b <= 3".
  std::vector<std::string> rules = {};
  // Named formulas of parameters and metrics, such as {"worst", "min(hot, cold)"}.
  std::map<std::string, std::string> derived = {};
};

// A spec that minimizes the metric "value" with the algorithm "auto".
v1::Spec MakeSpec(const std::vector<v1::Parameter>& parameters, const Formulas& formulas = {});

// Objectives. A threshold is the worst value that is still of interest, among several objectives.
v1::Objective Minimize(const std::string& metric, std::optional<double> threshold = std::nullopt);
v1::Objective Maximize(const std::string& metric, std::optional<double> threshold = std::nullopt);

// Returns the spec with these objectives. With several, the session searches for their front.
v1::Spec WithObjectives(v1::Spec spec, const std::vector<v1::Objective>& objectives);

// Returns the spec with `stop_early`, under which the server says to stop hopeless trials.
v1::Spec WithEarlyStopping(v1::Spec spec);

v1::Value MakeValue(const Option& option);

// Makes a vector or, given a number of columns, a matrix whose numbers come row after row.
v1::Value MakeArray(std::span<const double> numbers, int columns = 0);

}  // namespace natgrad::client
