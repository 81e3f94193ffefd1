// The manifold of a curved parameter.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/manifold/manifold.h"
#include "core/space/parameter.h"

namespace natgrad {

// A search keeps a frame of size x dimension numbers, and moving it takes size x dimension^2 steps.
inline constexpr int kMaxManifoldDimension = 1'000;
inline constexpr int kMaxSquareSize = 32;        // Of a rotation, a rigid motion or an SPD matrix.
inline constexpr int kMaxMatrixNumbers = 4'096;  // Rows times columns.
inline constexpr int kMaxFrameNumbers = 5'000'000;  // Over all manifolds of a space.

// Errors name fields within the parameter, such as "fixed_rank.rank".
absl::StatusOr<std::shared_ptr<const Manifold>> MakeManifold(const Curved& curved);

}  // namespace natgrad
