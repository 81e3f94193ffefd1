// The kinds of parameter, as a user declares them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/formula/option_label.h"

namespace natgrad {

struct Real {
  double lower = 0;
  double upper = 0;
  bool log = false;
  std::optional<double> step = {};  // Only lower + k * step.
  std::vector<double> values = {};  // Only these; excludes `step`.
};

// Fractional bounds are rounded inward.
struct Integer {
  double lower = 0;
  double upper = 0;
  bool log = false;
};

// A point holds the index of the option. Only formulas read the labels, of which there is one for
// each option. Without labels, a formula sees the indices.
struct Choice {
  int options = 0;
  std::vector<OptionLabel> labels = {};
};

struct Ordinal {
  int options = 0;
  std::vector<OptionLabel> labels = {};
};

// Each list is empty (no bound; automatic scale), one number for all, or one for each element.
struct Vector {
  int size = 0;
  std::vector<double> lower = {};
  std::vector<double> upper = {};
  std::vector<double> scale = {};
};

// Shares that sum to 1. Each list is empty (0 and 1), one number for all, or one for each share.
// The shares are continuous variables, and their sum is a part of the space's rules.
struct Mixture {
  int size = 0;
  std::vector<double> lower = {};
  std::vector<double> upper = {};
};

struct Spins {
  int size = 0;
};

struct Bits {
  int size = 0;
};

// A point of a manifold. A matrix is laid out in a Point row after row.
struct Curved {
  enum class Kind : uint8_t {
    kSphere,
    kTorus,
    kRotation,
    kRigidMotion,
    kSpd,
    kFixedRank,
    kStiefel,
    kGrassmann,
  };

  Kind kind = Kind::kSphere;
  int rows = 0;     // The size, for a kind that is declared by one number.
  int columns = 0;  // For fixed rank, Stiefel and Grassmann.
  int rank = 0;     // For fixed rank.
};

using ParameterKind =
    std::variant<Real, Integer, Choice, Ordinal, Vector, Mixture, Spins, Bits, Curved>;

struct Parameter {
  std::string name;
  ParameterKind kind;
  // A first guess in the layout of a Point, or one number for all elements. Empty: there is none.
  std::vector<double> initial = {};
  // The condition under which the parameter is active. Empty: it always is.
  std::string when = {};
};

}  // namespace natgrad
