// Makes the Manifold of a curved parameter, after checking its sizes against the limits.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/manifold/manifold.h"
#include "core/space/parameter.h"

namespace natgrad {

// These limits bound memory and time. A search keeps a tangent frame of size x dimension numbers
// for each manifold, and moving that frame takes size x dimension^2 operations.
inline constexpr int kMaxManifoldDimension = 1'000;
// The size of a rotation, a rigid motion or an SPD matrix.
inline constexpr int kMaxSquareSize = 32;
// Rows times columns, for the other kinds of matrix.
inline constexpr int kMaxMatrixNumbers = 4'096;
// The numbers in the frames of all manifolds of a space, which take 40 MB.
inline constexpr int kMaxFrameNumbers = 5'000'000;

// An error names a field relative to the parameter, such as "fixed_rank.rank".
absl::StatusOr<std::shared_ptr<const Manifold>> MakeManifold(const Curved& curved);

// The values of a curved parameter as users write them.
struct CurvedValues {
  // How far a value may lie off the manifold and still be projected onto it.
  enum class Rounding : uint8_t {
    kAbsolute,  // The numbers are of the order of 1.
    kRelative,  // The numbers may have any magnitude.
    kAny,       // Every list of finite numbers means a point.
  };

  const char* name = "";  // For messages, as in "the nearest unit vector".
  int columns = 0;        // Zero if the value is a list and not a matrix.
  Rounding rounding = Rounding::kAbsolute;
};

CurvedValues DescribeValues(const Curved& curved);

}  // namespace natgrad
