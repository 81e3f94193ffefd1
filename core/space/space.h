// The search space as algorithms see it: a flat list of variables, some of which form manifolds.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/space/parameter.h"
#include "core/space/variable.h"

namespace natgrad {

// The values of all parameters in user coordinates, one after another: a real or an integer as
// itself, an option as its index, a spin as -1 or +1, a bit as 0 or 1. Each number is a variable.
using Point = std::vector<double>;

inline constexpr int kMaxParameters = 10'000;
inline constexpr int kMaxVariables = 100'000;
inline constexpr int kMaxOptions = 10'000;
inline constexpr int kMaxNameBytes = 256;
inline constexpr double kMaxMagnitude = 1e300;  // The greatest bound, scale or first guess.
inline constexpr double kMaxInteger = 0x1p53;

class Conditions;     // core/space/formulas/conditions.h
class DerivedValues;  // core/space/formulas/derived_values.h
class Manifold;
class Rules;  // core/space/formulas/rules.h

// The formulas of a space that belong to no single parameter.
struct SpaceFormulas {
  std::vector<std::string> rules = {};
  std::map<std::string, std::string> derived = {};
};

// A manifold and its place in a point. Its variables are continuous and have no bounds of their
// own.
struct PlacedManifold {
  std::shared_ptr<const Manifold> manifold;
  int offset = 0;  // The position of its first variable.
};

// A checked list of parameters, with the formulas over them. Immutable, and cheap to copy.
class Space {
 public:
  // Errors name fields as the API does, such as "parameters[2].real.lower", "parameters[2].when",
  // "rules[1]" or `derived["area"]`. The cause of an error in a parameter names that parameter.
  static absl::StatusOr<Space> Create(std::vector<Parameter> parameters,
                                      const SpaceFormulas& formulas = {});

  // A placeholder without parameters.
  Space();

  const std::vector<Parameter>& parameters() const;

  // The functions below these three ignore the formulas, and mean the box of the bounds alone.
  // core/allowed/allowed_points.h has the points that also keep the rules and the conditions.
  const Conditions& conditions() const;
  const Rules& rules() const;
  const DerivedValues& derived() const;

  // The number of variables, which is the length of a point.
  int size() const;

  // The position of a parameter's first variable in a point, and the number of its variables.
  int offset(int parameter) const;
  int width(int parameter) const;

  // The parameter to which a variable belongs.
  int ParameterOf(int variable) const;

  // Returns a name such as "r1", "x[3]" or "m[0,2]".
  std::string VariableName(int variable) const;

  // Checks a parameter's values that come from outside, and removes rounding error from them. A
  // mixture's shares must sum to 1. An error gives the cause and names no field.
  absl::StatusOr<std::vector<double>> Admit(int parameter, std::span<const double> values) const;

  const std::vector<Variable>& variables() const;
  const Variable& variable(int position) const { return variables()[position]; }

  // The positions of the variables that are not fixed.
  const std::vector<int>& free_variables() const;

  // The positions of the free variables that belong to no manifold.
  const std::vector<int>& flat_variables() const;

  const std::vector<PlacedManifold>& manifolds() const;

  // The number of flat variables, plus the dimensions of the manifolds.
  int dimension() const;

  // Whether every variable is discrete.
  bool discrete() const;

  // Returns the number of points, or nothing if a variable is continuous or there are more than
  // 2^63 - 1.
  std::optional<int64_t> PointCount() const;

  // Samples each variable independently, as Variable::Sample describes, and each manifold as a
  // whole.
  Point SampleUniformly(Random& random) const;

  // Samples a place for a search to start. It differs from SampleUniformly only for variables with
  // loose bounds, which lie close to the first guess in half of the samples, and at any order of
  // magnitude from it in the others.
  Point Sample(Random& random) const;

  // Whether any variable has a first guess.
  bool has_initial() const;

  // The first guesses, with samples for the variables that have none.
  Point InitialOrSample(Random& random) const;

  // Whether the point lies in the space. Bounds and levels must hold exactly.
  bool Contains(std::span<const double> point) const;

 private:
  struct Layout;
  struct Formulas;

  std::shared_ptr<const Layout> layout_;
  std::shared_ptr<const Formulas> formulas_;
};

}  // namespace natgrad
