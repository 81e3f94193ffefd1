#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/space/parameter.h"

namespace natgrad {

// The values of all parameters in user coordinates, one after another: a real or an integer as
// itself, an option as its index, a spin as -1 or +1, a bit as 0 or 1. Each number is a variable.
using Point = std::vector<double>;

inline constexpr int kMaxParameters = 10'000;
inline constexpr int kMaxVariables = 100'000;
inline constexpr int kMaxOptions = 10'000;

// A checked list of parameters. Immutable, and cheap to copy.
class Space {
 public:
  // Errors name fields as the API does, such as "parameters[2].real.lower", and their cause names
  // the parameter.
  static absl::StatusOr<Space> Create(std::vector<Parameter> parameters);

  const std::vector<Parameter>& parameters() const;

  // The number of variables, which is the length of a point.
  int size() const;

  // Where a parameter stands in a point.
  int offset(int parameter) const;
  int width(int parameter) const;

  // "r1" or "x[3]".
  std::string VariableName(int variable) const;

  // Checks a parameter's values that come from outside, and removes rounding error from them.
  // An error gives the cause and names no field.
  absl::StatusOr<std::vector<double>> Admit(int parameter, std::span<const double> values) const;
};

}  // namespace natgrad
