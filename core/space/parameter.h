// The kinds of parameter, as a user declares them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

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

// A point holds the index of the option. What the options are is no concern of the mathematics.
struct Choice {
  int options = 0;
};

struct Ordinal {
  int options = 0;
};

// Each list is empty (no bound; automatic scale), one number for all, or one for each element.
struct Vector {
  int size = 0;
  std::vector<double> lower = {};
  std::vector<double> upper = {};
  std::vector<double> scale = {};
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

using ParameterKind = std::variant<Real, Integer, Choice, Ordinal, Vector, Spins, Bits, Curved>;

struct Parameter {
  std::string name;
  ParameterKind kind;
  // A first guess in the layout of a Point, or one number for all elements. Empty: there is none.
  std::vector<double> initial = {};
};

}  // namespace natgrad
